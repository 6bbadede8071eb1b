"""Arrays, class tables, devices and the choice of back end."""
