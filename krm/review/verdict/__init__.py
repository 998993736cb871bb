"""`krm review` and `krm check --base`: the findings, the changes and the account, for one change."""
