"""Everything that LocATe Studio does, without its window."""
