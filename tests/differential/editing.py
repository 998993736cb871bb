"""Edits that people make to the text of a YAML file, slips included."""

import re

# Values that YAML types in surprising ways, or that need care when they are printed.
AWKWARD = (
    *("no", "Yes", "off", "n", "true", "FALSE", "null", "~", "Null", ""),
    *("0", "007", "0o14", "0xff", "10_000", "+2", "-0", "1.10", "3.", ".25", "2e2", "8800123e2", ".nan"),
    *("9007199254740995", "1" * 24, "12:34", "2023-11-05", "2023-11-05T06:07:08Z", "2023-11-05 06:07:08"),
    *(
        '""',
        '"007"',
        '"no"',
        '"null"',
        "'3.10'",
        '"2023-11-05"',
        '"k: v"',
        '"# no"',
        '" pad "',
        '"*"',
        "'don''t'",
    ),
    *(
        '"größe"',
        '"🚀"',
        '"col\\tumn"',
        '"two\\nlines\\n"',
        '"{{ x }}"',
        "${NAME}",
        "$(NAME)",
        "250m",
        "v0.3.1",
    ),
    *(
        "[]",
        "{}",
        "[x, 2]",
        "{k: 2}",
        "!!str 7",
        '!!int "7"',
        "!!binary b2s=",
        "go " * 40 + "on",
        "word # note",
    ),
)
_ENTRY = re.compile(r"(?P<lead> *(?:- )*)(?P<key>[\w./-]+):(?: +(?P<value>[^|>#\s].*))?")


class TextEditor:
    """Each public method is one kind of edit to `lines`."""

    def __init__(self, random, text):
        self.random = random
        self.lines = text.split("\n")
        entries = [(n, match) for n, line in enumerate(self.lines) if (match := _ENTRY.fullmatch(line))]
        self.leaves = [(n, m) for n, m in entries if m["value"] and m["key"] not in ("apiVersion", "kind")]
        self.parents = [(n, m) for n, m in entries if not m["value"]]

    def edited(self):
        """The text after one edit."""
        if self.leaves and self.parents:
            of_leaf = (
                self.retype,
                self.retype,
                self.repeat,
                self.odd_key,
                self.drop,
                self.to_block,
                self.alias,
            )
            of_parent = (self.empty, self.repeat_block, self.stray_element, self.merge_key, self.resave)
            edit = self.random.choice(of_leaf + of_parent)
            edit(*self.random.choice(self.leaves if edit in of_leaf else self.parents))
        return "\n".join(self.lines)

    def retype(self, n, entry):
        self.lines[n] = f"{entry['lead']}{entry['key']}: {self.random.choice(AWKWARD)}"

    def repeat(self, n, entry):
        self.lines.insert(n + 1, f"{_margin(entry)}{entry['key']}: other")

    def odd_key(self, n, entry):
        key = self.random.choice(("443", "yes", "false", "0.5", "~", "2023-11-05", "b02", "ü"))
        self.lines.insert(n + 1, f"{_margin(entry)}{key}: other")

    def drop(self, n, _):
        del self.lines[n]

    def to_block(self, n, entry):
        style = self.random.choice(("|", "|-", "|+", ">", ">-"))
        self.lines[n] = f"{entry['lead']}{entry['key']}: {style}\n{_margin(entry)}  {entry['value']}"

    def alias(self, n, entry):
        for later, other in [each for each in self.leaves if each[0] > n][:1]:
            self.lines[n] = f"{entry['lead']}{entry['key']}: &same {entry['value']}"
            self.lines[later] = f"{other['lead']}{other['key']}: *same"

    def empty(self, n, entry):
        nothing = self.random.choice(("", "null", "[]", "{}"))
        self.lines[n : self._end_of(n, entry)] = [f"{entry['lead']}{entry['key']}: {nothing}"]

    def repeat_block(self, n, entry):
        end = self._end_of(n, entry)
        self.lines[end:end] = [f"{_margin(entry)}{entry['key']}:", *self.lines[n + 1 : end]]

    def stray_element(self, n, _):
        if dash := re.match(" *-", "".join(self.lines[n + 1 : n + 2])):
            self.lines.insert(n + 1, dash[0] + self.random.choice(("", " {}", ' ""')))

    def merge_key(self, n, entry):
        end = self._end_of(n, entry)
        self.lines[n] += " &shared"
        self.lines.insert(end, f"{_margin(entry)}again:\n{_margin(entry)}  <<: *shared")

    def resave(self, *_):
        ending = self.random.choice(("", "\r"))
        self.lines[0] = self.random.choice(("\ufeff", "---\n", "# header\n")) + self.lines[0]
        self.lines = [
            line + ending for line in (*self.lines, self.random.choice(("---", "...", "# end")), "")
        ]

    def _end_of(self, n, entry):
        inside = (_margin(entry) + " ", _margin(entry) + "- ")
        below = enumerate(self.lines[n + 1 :], n + 1)
        return next((i for i, line in below if line and not line.startswith(inside)), len(self.lines))


def _margin(entry):
    return " " * len(entry["lead"])
