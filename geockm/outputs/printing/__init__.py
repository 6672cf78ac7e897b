"""What the stills, the handouts and the chart share: matplotlib drawing, fonts and saving."""
