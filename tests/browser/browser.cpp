#include "browser/browser.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <map>

namespace ibweave::testing {

namespace {

using nlohmann::json;

std::string first_element(const std::string& selector) {
    return fmt::format("document.querySelector({})", json(selector).dump());
}

/// Chromium reads commands from descriptor 3, and answers on 4.
Words chromium_on(int descriptor) {
    return {"bash",
            "-c",
            fmt::format("exec \"$@\" 3<&{0} 4<&{0}", descriptor),
            "bash",
            "chromium",
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-background-networking",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--user-data-dir=profile",
            "--remote-debugging-pipe",
            "--no-startup-window"};
}

}  // namespace

Browser::Browser(const Scratch& scratch) : scratch_(scratch) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0)
        throw std::runtime_error("cannot make a socket pair");
    socket_ = ends[0];
    fcntl(socket_, F_SETFD, FD_CLOEXEC);
    process_ = std::make_unique<Process>(
        chromium_on(ends[1]),
        Process::Setup{.directory = scratch.path(), .errors = "chromium.log"});
    close(ends[1]);
    call("Browser.setDownloadBehavior",
         {{"behavior", "allow"}, {"downloadPath", scratch.path().string()}});
    const json target = call("Target.createTarget", {{"url", "about:blank"}});
    session_ = call("Target.attachToTarget",
                    {{"targetId", target["targetId"]}, {"flatten", true}})["sessionId"];
    call("Page.enable", json::object());
    call("Runtime.enable", json::object());
    call("Emulation.setFocusEmulationEnabled", {{"enabled", true}});
    call("Emulation.setDeviceMetricsOverride",
         {{"width", 1400}, {"height", 850}, {"deviceScaleFactor", 1}, {"mobile", false}});
}

// Chromium ends when its commands do. If it were killed, its children would go on writing the
// profile.
Browser::~Browser() {
    close(socket_);
    process_->wait();
}

void Browser::send(const std::string& method, const json& parameters) {
    json message{{"id", ++last_id_}, {"method", method}, {"params", parameters}};
    if (!session_.empty()) message["sessionId"] = session_;
    const std::string text = message.dump() + '\0';
    if (::send(socket_, text.data(), text.size(), MSG_NOSIGNAL) != std::ssize(text))
        throw std::runtime_error("Chromium takes no commands: " + scratch_.read("chromium.log"));
}

json Browser::receive() {
    while (unread_.find('\0') == std::string::npos) {
        std::array<char, 4096> block{};
        const ssize_t size = read(socket_, block.data(), block.size());
        if (size <= 0)
            throw std::runtime_error("Chromium has ended: " + scratch_.read("chromium.log"));
        unread_.append(block.data(), size);
    }
    const std::size_t end = unread_.find('\0');
    json message = json::parse(unread_.substr(0, end));
    unread_.erase(0, end + 1);
    const std::string event = message.value("method", "");
    if (event == "Runtime.exceptionThrown" || message.contains("error"))
        throw std::runtime_error(message.dump());
    has_loaded_ = has_loaded_ || event == "Page.loadEventFired";
    return message;
}

json Browser::call(const std::string& method, const json& parameters) {
    send(method, parameters);
    json message = receive();
    while (message.value("id", 0) != last_id_) message = receive();
    return message["result"];
}

json Browser::evaluate(const std::string& expression) {
    json answer =
        call("Runtime.evaluate",
             {{"expression", expression}, {"awaitPromise", true}, {"returnByValue", true}});
    if (answer.contains("exceptionDetails"))
        throw std::runtime_error(expression + ": " + answer["result"].dump());
    return answer["result"]["value"];
}

void Browser::settle() {
    evaluate(R"(new Promise(done => {
        const look = () => document.body.dataset.shows === location.hash && !drawing.request
            ? done() : requestAnimationFrame(look);
        requestAnimationFrame(look);
    }))");
}

void Browser::navigate(const std::string& address) {
    has_loaded_ = false;
    call("Page.navigate", {{"url", address}});
    while (!has_loaded_) receive();
}

// An address that differs only after the # would not load the file again.
void Browser::open(const std::string& query) {
    navigate(fmt::format("file://{}/page.html?{}#{}", scratch_.path().string(), last_id_, query));
    settle();
}

std::string Browser::text_of(const std::string& selector) {
    return evaluate(first_element(selector) + ".innerText");
}

bool Browser::shows(const std::string& selector) {
    return evaluate("(box => box.height > 0 && box.top >= 0 && box.bottom <= innerHeight)(" +
                    first_element(selector) + ".getBoundingClientRect())");
}

void Browser::mouse(const char* type, Pixel place, bool is_held) {
    call("Input.dispatchMouseEvent", {{"type", type},
                                      {"x", place.x},
                                      {"y", place.y},
                                      {"button", is_held ? "left" : "none"},
                                      {"clickCount", is_held ? 1 : 0}});
}

void Browser::point_at(Pixel place) {
    mouse("mouseMoved", place, false);
    settle();
}

void Browser::click(Pixel place) {
    drag(place, place, 0);
}

void Browser::click(const std::string& selector) {
    const json box = evaluate(
        "(target => { target.scrollIntoView({ block: 'nearest' }); "
        "return target.getClientRects()[0].toJSON(); })(" +
        first_element(selector) + ")");
    settle();
    const auto middle = [&](const char* low, const char* high) {
        return (box[low].get<double>() + box[high].get<double>()) / 2;
    };
    click(Pixel{middle("left", "right"), middle("top", "bottom")});
}

void Browser::drag(Pixel from, Pixel to, int steps) {
    mouse("mouseMoved", from, false);
    mouse("mousePressed", from, true);
    for (int step = 1; step <= steps; ++step)
        mouse("mouseMoved",
              {from.x + (to.x - from.x) * step / steps, from.y + (to.y - from.y) * step / steps},
              true);
    mouse("mouseReleased", to, true);
    settle();
}

// Chromium answers before the page has had the event.
void Browser::turn_wheel(Pixel place, int pixels) {
    evaluate(
        "void (window.turned = new Promise(done => addEventListener('wheel', () => done(), { once: "
        "true })))");
    call("Input.dispatchMouseEvent", {{"type", "mouseWheel"},
                                      {"x", place.x},
                                      {"y", place.y},
                                      {"deltaX", 0},
                                      {"deltaY", pixels}});
    evaluate("turned");
    settle();
}

void Browser::send_key(const std::string& key) {
    static const std::map<std::string, int> codes{
        {"Tab", 9}, {"Enter", 13}, {"Escape", 27}, {"ArrowLeft", 37}};
    json event{{"type", "keyDown"}, {"key", key}};
    if (codes.contains(key)) event["windowsVirtualKeyCode"] = codes.at(key);
    if (key.size() == 1) event["text"] = key;
    if (key == "Enter") event["text"] = "\r";
    if (key == "Paste") event["commands"] = json::array({"paste"});
    call("Input.dispatchKeyEvent", event);
    call("Input.dispatchKeyEvent", {{"type", "keyUp"}, {"key", key}});
}

void Browser::press(const std::string& key) {
    send_key(key);
    settle();
}

void Browser::type(const std::string& text) {
    for (const char letter : text) send_key(std::string(1, letter));
    settle();
}

}  // namespace ibweave::testing
