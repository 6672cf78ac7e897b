"""What every map shares, on screen or on paper: layers, colours and captions."""
