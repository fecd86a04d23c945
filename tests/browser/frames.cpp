// The time between the frames of a report while it is zoomed and dragged. performance.md has the
// method.

#include <fmt/format.h>

#include "browser/browser.hpp"
#include "harness/reference_fabrics.hpp"

namespace ibweave::testing {

namespace {

constexpr int gesture_steps = 60;
constexpr Pixel on_the_drawing{850, 480};

void time_frames(Browser& browser, const std::string& name, const std::function<void()>& gesture) {
    browser.evaluate(R"({
        const times = window.frameTimes = [];
        const note = () => { times.push(performance.now()); if (times === frameTimes) requestAnimationFrame(note); };
        requestAnimationFrame(note);
    })");
    gesture();
    std::vector<double> gaps =
        browser.evaluate("frameTimes.slice(1).map((time, place) => time - frameTimes[place])");
    std::ranges::sort(gaps);
    fmt::print("| {} | {:.0f} | {:.0f} | {:.0f} |\n", name, gaps.at(gaps.size() / 2),
               gaps.at(gaps.size() * 95 / 100), gaps.back());
}

void time_gestures(Browser& browser, const std::string& state) {
    time_frames(browser, state + ", wheel", [&] {
        for (int step = 0; step < gesture_steps; ++step)
            browser.turn_wheel(on_the_drawing, step < gesture_steps / 2 ? -40 : 40);
    });
    time_frames(browser, state + ", drag", [&] {
        browser.drag(on_the_drawing, {550, 400}, gesture_steps);
    });
}

void make_page(const Scratch& scratch, const std::filesystem::path& source) {
    if (source.extension() == ".html") return copy(source, scratch.path() / "page.html");
    const Outcome outcome =
        run_ibweave(scratch, {"report", absolute(source), "--out", "page.html"});
    if (outcome.status != 0) throw std::runtime_error(outcome.errors);
}

void time_page(const std::filesystem::path& dump) {
    const Scratch scratch;
    make_page(scratch, dump);
    Browser browser(scratch);
    browser.open();
    fmt::print("{}: first drawn after {:.0f} ms\n\n", dump.filename().string(),
               browser.evaluate("performance.now()").get<double>());
    fmt::print(
        "| Milliseconds between frames | Median | 95th percentile | Longest "
        "|\n|---|---|---|---|\n");
    time_gestures(browser, "As it opens");
    browser.open("from=" +
                 browser.evaluate("fabric.hosts[0].guid + '&to=' + fabric.hosts.at(-1).guid")
                     .get<std::string>());
    time_gestures(browser, "A route's groups open");
    if (!browser.shows("#open-all")) return;
    browser.press("Escape");
    time_frames(browser, "Opening all groups", [&] {
        browser.click("#open-all");
        browser.point_at(on_the_drawing);
    });
    time_gestures(browser, "All groups open");
}

}  // namespace

}  // namespace ibweave::testing

int main(int count, char** arguments) try {
    const auto dump = count > 1
                          ? std::filesystem::path(arguments[1])
                          : ibweave::testing::reference_fabric("real/selene-compute-hdr.topo");
    if (!dump) throw std::runtime_error("name a dump or a report, as the dump of Selene is absent");
    ibweave::testing::time_page(*dump);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
