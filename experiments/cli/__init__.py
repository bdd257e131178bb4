"""The `helix` command. Each public module here defines one `command`, and imports what is slow only when it runs."""

import importlib
import pkgutil
from typing import Any

import click

from transformer.errors import HelixError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__) if module.name[0] != "_"]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return importlib.import_module(f"{__name__}.{cmd_name.replace('-', '_')}").command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except HelixError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            raise  # click ends quietly
        except FileNotFoundError as error:
            raise click.ClickException(f"{error}. Check the path's spelling.") from None
        except OSError as error:
            raise click.ClickException(f"{error}. Check the path, its permissions and the room on its disk.") from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="double-helix")
def main() -> None:
    """Reproduce "The Double Helix inside the NLP Transformer".

    \b
    corpus -prepare-> token ids -train-> run -measure-> measurements -reproduce-> figures
    """
