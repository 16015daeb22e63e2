"""One thin module for each pipeline job."""
