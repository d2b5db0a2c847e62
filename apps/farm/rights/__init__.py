"""What renting land and adopting animals share. A buyer's order of either kind is a right."""
