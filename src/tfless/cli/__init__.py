"""The `tfless` command. Each command has a module, and imports what is heavy only when it runs."""

import typer

from tfless.cli.common import Command, VersionOption, reporting_errors
from tfless.cli.draw import draw
from tfless.cli.explain import explain
from tfless.cli.export import export
from tfless.cli.process import standard_streams
from tfless.cli.run import run
from tfless.cli.serve import serve
from tfless.cli.serving_flags import ServeCommand
from tfless.cli.show import show
from tfless.cli.verify import verify

app = typer.Typer(
    name="tfless",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command(cls=Command)(show)
app.command(cls=Command)(run)
app.command(cls=Command)(verify)
app.command(cls=Command)(explain)
app.command(cls=Command)(draw)
app.command(cls=Command)(export)
app.command(cls=ServeCommand)(serve)


@app.callback()
def _options(version: VersionOption = False) -> None:
    """Run TensorFlow models without TensorFlow."""


def main(arguments: list[str] | None = None) -> None:
    """Run a command line, by default the process's own. It always ends in SystemExit."""
    with reporting_errors(), standard_streams():
        app(arguments, prog_name="tfless")
