"""From acts to generated text, and the check that it says them."""
