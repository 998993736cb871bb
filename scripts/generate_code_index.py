"""Print docs/diagnostics/index.md, which lists the codes that the other pages of that folder declare."""

from krm.base.codes import all_codes

print("# Index of codes\n\n<!-- Written by scripts/generate_code_index.py. -->\n")
print("| Code | Severity | Means |\n|---|---|---|")
for name, code in sorted(all_codes().items()):
    summary = code.summary.replace("|", "\\|")
    print(f"| [{name}]({code.page}#{name}) | {code.severity} | {summary} |")
