"""Correcting a plan by hand: a server on this computer, and the web map with the means to edit."""
