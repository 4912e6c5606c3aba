"""Two pages, and a tab in each browser that can be driven here."""

import os
import shutil
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from filelock import FileLock
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

import uqdbench
from uqdbench import CVT, Entry, Grid, Suite

NASTY = "</script><b>x</b><img src=x>a_b&c%&lt;%{x}$\\frac$=1+1"

TASKS = {
    "arm": "RedundantArm-SmallGaussDescriptor-v0[grid=(10, 10)]",
    "flat": "RedundantArm-TwoVariance-v0[grid=(10, 10)]",
    "voronoi": "RedundantArm-GaussFitness-v0[cells=40]",
    "maze": "DeceptiveMaze-Medium-v0",
    "path": "DeceptiveMaze-Medium-v0[cells=30, path_points=2]",
    "line": "Line-v0",
    "nested": "Nested-v0",
}

WATCH = """() => {
  window.troubles = [];
  for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"])
    addEventListener(kind, (e) => troubles.push(String(e.message ?? e.reason ?? e.blockedURI)));
}"""


class Noted(uqdbench.algorithms["map-elites"]):
    def __init__(self, problem, rng, note):
        super().__init__(problem, rng, batch_size=100)


NOTED = Entry(Noted, {"note": NASTY})


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """Fills a folder once, however many processes share the tests."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def made(name, write):
        with FileLock(base / f"{name}.lock"):
            if not (base / name / "index.html").exists():
                write(base / name)
        return base / name

    return made


@pytest.fixture(scope="session")
def report(once, forgetting_tasks):
    """The report of a suite with every kind of cells."""

    def write(folder):
        with forgetting_tasks():
            unit = {"genes": 5, "fitness_bounds": (0, 1)}
            line, nested = CVT(7, [(0, 1)]), Grid((2, 3, 4, 2))
            uqdbench.register("Line-v0", lambda x: (x[:, 4], x[:, :1]), grid=line, **unit)
            uqdbench.register("Nested-v0", lambda x: (x[:, 4], x[:, :4]), grid=nested, **unit)
            terms = {"seeds": [0], "budget": 600, "checkpoints": 3, "description": NASTY}
            suite = Suite("mine", tasks=TASKS.values(), entries=["map-elites", NOTED], **terms)
            assert not uqdbench.run_suite(suite, folder, jobs=1, progress=False).failures
            uqdbench.write_report(folder)

    folder = once("report", write)
    url = (folder / "index.html").as_uri()
    return SimpleNamespace(folder=folder, url=url, tasks=TASKS, noted=NOTED.label, nasty=NASTY)


@pytest.fixture(scope="session")
def boards(once):
    """The page of all boards, with a run of a user's on one, as a static host serves it."""
    task, asked = "RedundantArm-SmallGaussDescriptor-v0", []

    def write(folder):
        suite = uqdbench.suites["uqd"].varied(budget=76_800)
        mine = folder.with_name("among")
        uqdbench.run_suite(replace(suite, entries=[NOTED]), mine, seeds=[0], tasks=[task], jobs=1)
        uqdbench.write_boards(folder, [mine])

    class Host(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    folder = once("boards", write)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Host, directory=folder)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        mine = {"mine": folder.with_name("among"), "task": task, "noted": NOTED.label}
        yield SimpleNamespace(folder=folder, url=url, asked=asked, **mine)
        server.shutdown()


def on_path(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"no {names[0]}")


def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = on_path("google-chrome", "chromium"), True
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in ("headless", "disable-gpu", "disable-component-update", *["no-sandbox"] * as_root):
        options.add_argument(f"--{flag}")
    return webdriver.Chrome(options, webdriver.ChromeService(on_path("chromedriver")))


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = on_path("firefox-esr", "firefox"), True
    options.add_argument("-headless")
    return webdriver.Firefox(options, webdriver.FirefoxService(on_path("geckodriver")))


class Tab:
    """What a reader does. Each step waits until the page has drawn what follows from it."""

    def __init__(self, driver):
        self.driver, self.width, self.visits = driver, None, 0
        driver.script.add_preload_script(WATCH)

    def open(self, page, *, width=1300, **address):
        if width != self.width:
            self.width, context = width, self.driver.current_window_handle
            viewport = {"width": width, "height": 800}
            self.driver.browsing_context.set_viewport(context=context, viewport=viewport)
            self.js("return new Promise(done => setTimeout(requestAnimationFrame, 50, done))")
        # Loading takes a second, so tests share a page, and undo what others would trip over.
        if self.driver.current_url.partition("#")[0] != page.url:
            self.driver.get(page.url)
        return self.settle().go(**address)

    def go(self, **address):
        """Follow a link within the page."""
        self.visits += 1  # So that the address changes.
        follow = "document.body.ariaBusy = 'true'; location.hash = arguments[0]"
        self.js(follow, urlencode(address | {"visit": self.visits}))
        return self.settle()

    def settle(self):
        self.until("document.body.ariaBusy === 'false'")
        return self

    def js(self, code, *arguments):
        return self.driver.execute_script(code, *arguments)

    def until(self, condition):
        wait = WebDriverWait(self.driver, 30, poll_frequency=0.02)
        return wait.until(lambda _: self.js(f"return {condition}"), condition)

    def all(self, selector):
        """Those that are shown."""
        shown = (
            "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())"
        )
        return self.js(shown, selector)

    def texts(self, selector):
        read = "return arguments[0].map(e => (e.innerText ?? e.textContent).trim())"
        return self.js(read, self.all(selector))

    def box(self, selector):
        """Its place in the window."""
        read = "return arguments[0].getBoundingClientRect().toJSON()"
        return SimpleNamespace(**self.js(read, self.all(selector)[0]))

    def point(self, selector, across=0.5, down=0.5, *, click=True):
        """At these shares of an element's box."""
        found = selector if not isinstance(selector, str) else self.all(selector)[0]
        read = "arguments[0].scrollIntoView({block: 'center'}); return arguments[0]"
        box = self.js(f"{read}.getBoundingClientRect().toJSON()", found)
        actions = webdriver.ActionChains(self.driver, duration=0).w3c_actions
        x, y = box["x"] + across * box["width"], box["y"] + down * box["height"]
        actions.pointer_action.move_to_location(round(x), round(y))
        if click:
            actions.pointer_action.click()
        actions.perform()
        return self.settle()

    def click_text(self, selector, text):
        shown = [each.split("\n")[0] for each in self.texts(selector)]
        return self.point(self.all(selector)[shown.index(text)])

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()
        return self.settle()

    def troubles(self):
        """Errors, and requests: those that were made, and those that the page's policy stopped."""
        made = "performance.getEntriesByType('resource').map(e => e.name)"
        return self.js(f"return [...troubles, ...{made}.filter(url => !/^(data|blob):/.test(url))]")


@pytest.fixture(scope="session", params=[chromium, firefox])
def browser(request):
    with request.param() as driver:
        yield Tab(driver)


@pytest.fixture
def tab(browser):
    yield browser
    assert browser.troubles() == []
