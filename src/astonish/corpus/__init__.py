"""From folders and data sets to deduplicated arrays of tokens and trees."""
