"""What is proven: lower bounds, and the exact method for a handful of areas."""
