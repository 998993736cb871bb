"""Take flags in the spellings that Go's programs take, as scripts written for kustomize may have them."""

import click

_BOOLEANS = {
    **dict.fromkeys(("1", "t", "true"), True),
    **dict.fromkeys(("0", "f", "false"), False),
}
_STACK_TRACE = "--stack-trace"  # kustomize takes it everywhere; bad input has a message here, never a trace


class GoFlagsCommand(click.Command):
    """A command that also takes `--flag=true`, `--flag=false` and `-o=FILE`. The last repeat counts."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = {name: each for each in self.params if isinstance(each, click.Option) for name in each.opts}
        kept: list[list[str]] = []  # each argument, or option with its value
        rest = iter(args)
        for argument in rest:
            name, equals, value = argument.partition("=")
            option = options.get(name)
            if argument == "--":
                kept.append([argument, *rest])
            elif option is None:
                kept.append([] if name == _STACK_TRACE else [argument])
            elif not option.is_flag:
                given = value if equals else next(rest, None)
                kept.append([name] if given is None else [name, given])
            elif not equals or value.lower() not in _BOOLEANS:
                kept.append([argument])
            elif _BOOLEANS[value.lower()]:
                kept.append([name])
            else:
                kept = [each for each in kept if not (len(each) == 1 and each[0] in option.opts)]
        return super().parse_args(ctx, [argument for each in kept for argument in each])


class GoFlagsGroup(click.Group):
    """A group that also takes a command's flags before its name, as in `--load-restrictor none build`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        own = {name for each in self.get_params(ctx) for name in each.opts}
        count = 0
        while count < len(args) and args[count].startswith("-") and args[count] not in (*own, "--"):
            count += 1 if "=" in args[count] or args[count] == _STACK_TRACE else 2
        if 0 < count < len(args) and self.get_command(ctx, args[count]):
            args = [args[count], *args[:count], *args[count + 1 :]]
        return super().parse_args(ctx, args)
