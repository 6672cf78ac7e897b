"""The command line's options. Those of the API come from `geockm.options`, where they are declared."""

import re
from collections.abc import Callable, Collection
from dataclasses import Field, fields
from pathlib import Path
from typing import Any

import click

from geockm.errors import InputError
from geockm.options import Limits, Options, Reading, Search, WorkingDay, flag_of
from geockm.options.rules import COLUMNS, DOOR, FUNCTION, MAIN, POSITIVE, SWITCH, Rule

Callback = Callable[[click.Context, click.Parameter, Any], object]

_SECTIONS = {"Limits": Limits, "The working day": WorkingDay, "Reading": Reading, "Search": Search}

SEARCH = {option.name for option in fields(Search)} - {"n_jobs", "scheduler"}
EARLIER_PLAN = {"territory", "forget"}


class Flag(click.Option):
    """An option that knows its section of the help."""

    def __init__(self, names: list[str], section: str, **settings: Any) -> None:
        super().__init__(names, **settings)
        self.section = section


class Command(click.Command):
    """A command whose help lists its many options in sections."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Write each section, the limits first."""
        for section in (*_SECTIONS, "Writing", "Options"):
            members = [p for p in self.get_params(ctx) if getattr(p, "section", "Options") == section]
            if lines := [
                line for p in members if isinstance(p, click.Option) and (line := p.get_help_record(ctx))
            ]:
                with formatter.section(section):
                    formatter.write_dl(lines, col_max=24)


def parameters(source: str, *others: click.Parameter) -> list[click.Parameter]:
    """A command's input, which the help calls `source`, its own flags and those that all commands have."""
    return [click.Argument(["source"], metavar=source), *others, *COMMON]


def api_flags(kind: type[Options], *, without: Collection[str] = ()) -> list[click.Parameter]:
    """A flag for each keyword of a function. One that is not typed has the value None."""
    typable = (option for option in fields(kind) if option.metadata["rule"] is not FUNCTION)
    return [_api_flag(option) for option in typable if option.name not in without]


def output(meaning: str) -> Flag:
    """The flag ``-o``."""
    return path(["-o", "--output"], meaning)


def path(names: list[str], meaning: str, metavar: str = "FILE") -> Flag:
    """A flag that names what to write."""
    return Flag(names, "Writing", help=meaning, metavar=metavar, callback=_as_path)


def switch(names: list[str], meaning: str) -> Flag:
    """A flag about writing that takes no value."""
    return Flag(names, "Writing", help=meaning, is_flag=True)


def _as_path(_context: click.Context, _flag: click.Parameter, text: str | None) -> Path | None:
    return None if text is None else Path(text).expanduser()


MAP = [
    path(
        ["--map", "map_file"], "The map: .html, or a still .png, .svg or .pdf. Default: beside -o, as .html."
    ),
    switch(["--no-map"], "Write no map."),
    Flag(["--tiles"], "Writing", metavar="NAME|URL|none", help="The map's background. Default: OpenFreeMap."),
    switch(["--open", "show"], "Open the map in the browser."),
]
COMMON = [
    switch(["--json", "as_json"], "Print the summary as one JSON object."),
    switch(["-q", "--quiet"], "Show no progress."),
    switch(["--force"], "Replace a file that geockm would otherwise keep."),
]


def _api_flag(option: Field[Any]) -> Flag:
    rule: Rule = option.metadata["rule"]
    flag = flag_of(option.name)
    section = next((title for title, kind in _SECTIONS.items() if hasattr(kind, option.name)), "Reading")
    settings: dict[str, Any] = {"help": option.metadata["help"], "default": None}
    if rule is SWITCH:
        flag += f"/--no-{flag[2:]}" if option.default else ""
        settings |= {"is_flag": True, "callback": _if_typed}
    else:
        settings |= {"metavar": rule.metavar, "multiple": True, "callback": _parser(flag, rule)}
    return Flag([flag, option.name], section, **settings)


def _if_typed(context: click.Context, flag: click.Parameter, value: bool) -> bool | None:
    typed = context.get_parameter_source(flag.name or "") is click.core.ParameterSource.COMMANDLINE
    return value if typed else None


def _parser(flag: str, rule: Rule) -> Callback:
    """Turn each text typed after `flag` into the value of its keyword."""
    several = "..." in rule.metavar

    def values(texts: list[str], rule: Rule) -> object:
        if several:
            return [rule.apply(flag, _number(part)) for text in texts for part in text.strip(", ").split(",")]
        if rule is COLUMNS:
            return rule.apply(flag, texts)
        if len(set(texts)) > 1:
            raise InputError(f"{flag} is given twice, as {texts[0]!r} and {texts[-1]!r}. Leave one out.")
        return rule.apply(flag, _number(texts[0]) if rule.plain in (int, float, DOOR.plain) else texts[0])

    def parse(_context: click.Context, _flag: click.Parameter, texts: tuple[str, ...]) -> object:
        if not texts or flag != "--capacity":
            return values(list(texts), rule) if texts else None
        demands: dict[str, list[str]] = {}
        for name, _, text in (text.rpartition("=") for text in texts):
            demands.setdefault(name.strip() or MAIN, []).append(text)
        return {name: values(given, POSITIVE) for name, given in demands.items()}

    return parse


def _number(text: str) -> float | str:
    """The number that `text` spells, or else the text, which the option's rule then refuses."""
    if re.fullmatch(r"\s*[\d.]+,[\d.,]+\s*", text):
        raise InputError(f"Write {text.strip()} with no comma, as in 1500 or 1.5. Only sweep takes a list.")
    try:
        number = float(text.strip().removesuffix("%"))
    except ValueError:
        return text
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
