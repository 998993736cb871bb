"""Write generated data as YAML without using krm. A string is YAML text already, in its own style."""


class Embedded:
    """Documents that are written into a `|` block, as an inline patch is."""

    def __init__(self, *documents):
        self.documents = list(documents)


class Flow:
    """A map or list that is written in brackets."""

    def __init__(self, value):
        self.value = value


def render_documents(documents):
    return "---\n".join("\n".join(_lines(document)) + "\n" for document in documents)


def render_tree(tree):
    """A tree maps each path to a list of documents, or to the file's text."""
    return {path: body if isinstance(body, str) else render_documents(body) for path, body in tree.items()}


def _lines(node):
    if isinstance(node, Embedded):
        return ["|", *render_documents(node.documents).splitlines()]
    if not isinstance(node, (dict, list)) or not node:
        return _flow(node).split("\n")
    lines = []
    for key, value in node.items() if isinstance(node, dict) else (("-", each) for each in node):
        first, *rest = _lines(value)
        if key != "-" and isinstance(value, (dict, list)) and value:
            lines += [f"{key}:", f"  {first}"]
        else:
            lines.append(f"{key}{':' * (key != '-')} {first}".rstrip())
        lines += (f"  {line}" for line in rest)
    return lines


def _flow(node):
    if isinstance(node, Flow):
        return _flow(node.value)
    if isinstance(node, dict):
        return "{" + ", ".join(f"{key}: {_flow(value)}" for key, value in node.items()) + "}"
    if isinstance(node, list):
        return "[" + ", ".join(map(_flow, node)) + "]"
    return str(node)
