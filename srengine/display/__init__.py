"""From values to colours, for the screen and for print."""
