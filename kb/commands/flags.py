"""From a dataclass of options to a command's flags."""

import dataclasses
import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from kb.builder.build_options import Flag
from kb.errors import KbError


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the flags of its parameter `options`, whose type declares them."""
    parameters = list(inspect.signature(command).parameters.values())
    place = [parameter.name for parameter in parameters].index("options")
    kind = parameters[place].annotation
    fields = dataclasses.fields(kind)

    @wraps(command)
    def run(**arguments: Any) -> None:
        values = {field.name: _take_value(field, arguments) for field in fields}
        command(options=kind(**values), **arguments)

    parameters[place : place + 1] = [
        _parameter(flag, field.default) for field in fields for flag in field.metadata["flags"]
    ]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _identifier(flag: Flag) -> str:
    return flag.name.removeprefix("--").replace("-", "_")


def _parameter(flag: Flag, default: object) -> inspect.Parameter:
    least = 1 if flag.takes is int else None
    option = typer.Option(flag.name, help=flag.help, metavar=flag.metavar, min=least)
    takes_value = flag.sets is None
    return inspect.Parameter(
        _identifier(flag),
        inspect.Parameter.POSITIONAL_OR_KEYWORD,
        default=default if takes_value else False,
        annotation=Annotated[flag.takes | None if takes_value else bool, option],
    )


def _take_value(field: dataclasses.Field, arguments: dict[str, Any]) -> object:
    """An option's value. Its flags are taken out of the arguments."""
    flags: list[Flag] = field.metadata["flags"]
    if flags[0].sets is None:
        return arguments.pop(_identifier(flags[0]))
    given = [flag for flag in flags if arguments.pop(_identifier(flag))]
    if len(given) > 1:
        raise KbError(f"Choose one of {' and '.join(flag.name for flag in given)}.")
    return given[0].sets if given else field.default
