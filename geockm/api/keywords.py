"""The options of `geockm.options` as the keywords of a function."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from typing import Any, Protocol, cast

from geockm.options import Options, Source
from geockm.plan import Plan


class _Command[**P, R](Protocol):
    def __call__(self, areas: Source | Plan, *args: P.args, **kwargs: P.kwargs) -> R: ...


def keywords_of[**P, R](options: Callable[P, Options]) -> Callable[[Callable[..., R]], _Command[P, R]]:
    """Show the fields of `options` as a function's keywords, to editors, type checkers and `help`."""

    def declare(function: Callable[..., R]) -> _Command[P, R]:
        signature = inspect.signature(function)
        parameters = [signature.parameters["areas"], *inspect.signature(options).parameters.values()]
        listed = "".join(f"\n{o.name}\n    {o.metadata['help']}" for o in fields(cast(Any, options)))
        function.__doc__ = f"{inspect.getdoc(function)}\n\nOther Parameters\n----------------{listed}"
        vars(function)["__signature__"] = signature.replace(parameters=parameters)
        return cast(_Command[P, R], function)

    return declare
