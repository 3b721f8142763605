"""Units, up axes, tracking gaps and other things to mend or report as a take is read."""
