"""The text of a chart's templates: their actions, and stand-ins for what is random in them."""
