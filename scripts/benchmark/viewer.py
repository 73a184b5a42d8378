"""The replay page of a long race: its size, the time to write it, and the time to draw a frame."""

import shutil
import statistics
from collections.abc import Iterator

from racereferee import Referee
from scripts.benchmark.bench import Bench, Figure

_CARS, _RACE_S = 20, 30 * 60
# Reading a pixel back makes the canvas rasterise now, and reading a size does so for the layout.
_DRAW_TIMES_MS = """async (camera) => {
    const { replay: { player, stage } } = await import("viewer/main.js");
    const times = [];
    stage.cutTo(camera);
    for (let count = 0; count < 300; count++) {
        await new Promise(requestAnimationFrame);
        const started = performance.now();
        player.seek(Math.floor(count / 30) * Math.floor(player.lastFrame / 10) + 400 + count);
        stage.canvas.getContext("2d").getImageData(0, 0, 1, 1);
        stage.element.offsetHeight;
        times.push(performance.now() - started);
    }
    return times;
}"""


def long_replay(bench: Bench) -> Iterator[Figure]:
    from playwright.sync_api import sync_playwright

    plan, page_file = bench.folder / "watched.toml", bench.folder / "watched.html"
    plan.write_text(f"bots = {_CARS}\n[ruleset]\nlaps = 0\nduration_s = {_RACE_S}\n")
    referee = Referee(bench.folder / "watched.db")
    referee.run(plan, race="watched", track=bench.track)
    written_s = bench.best_s(lambda: referee.watch("watched", page_file))
    yield Figure("verify, examine and write the page", written_s, "s", at_most=10)
    yield Figure("size of the page", page_file.stat().st_size / 1e6, "MB", at_most=10)
    if not (chromium := shutil.which("chromium")):
        raise SystemExit("timing a frame needs `chromium` on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.goto(f"{page_file.as_uri()}#frame=0")
        for camera in ("follow", "chase", "overview"):
            times_ms = page.evaluate(_DRAW_TIMES_MS, camera)
            yield Figure(f"a frame, {camera}, median", statistics.median(times_ms), "ms")
            slow_ms = statistics.quantiles(times_ms, n=20)[-1]
            yield Figure(f"a frame, {camera}, 95th percentile", slow_ms, "ms", at_most=16)
