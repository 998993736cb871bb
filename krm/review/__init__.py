"""Commands that judge a build: check, explain and diff."""
