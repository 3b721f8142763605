"""From labelled takes to a trained LocATe."""
