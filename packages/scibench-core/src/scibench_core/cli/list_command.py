import click


class ListCommand(click.Command):
    """A click command that takes `--cases a b` as `--cases a --cases b`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        lists = {flag for option in self.params if option.multiple for flag in option.opts}
        spelt_out: list[str] = []
        current = None
        for argument in args:
            if argument.startswith("-"):
                flag = argument.partition("=")[0]
                current = flag if flag in lists else None
            elif current and spelt_out[-1] != current:
                spelt_out.append(current)
            spelt_out.append(argument)
        return super().parse_args(ctx, spelt_out)
