from itertools import count

import pytest

from tests.outputs.web.chromium import browser, visits  # noqa: F401 - a fixture


@pytest.fixture
def visit(browser, tmp_path):  # noqa: F811 - that fixture
    """Open a plan's map, or the folium map or HTML given as `content`."""
    numbers = count()

    def open_map(plan, content=None, answers=(), **device):
        content = content or plan.explore(tiles="none")
        path = tmp_path / f"map{next(numbers)}.html"
        path.write_text(content if isinstance(content, str) else content.get_root().render(), "utf-8")
        return open_page(path.as_uri(), plan, answers, **device)

    with visits(browser) as open_page:
        yield open_map
