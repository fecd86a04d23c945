#pragma once

#include <nlohmann/json.hpp>

#include <memory>

#include "harness/processes.hpp"

namespace ibweave::testing {

/// In pixels from the window's top left corner.
struct Pixel {
    double x = 0;
    double y = 0;
};

/// Headless Chromium without a network, driven by the DevTools protocol over a private socket pair.
/// Each action returns when the page has drawn its answer. An error in the page's script throws.
class Browser {
public:
    /// What the page saves goes into `scratch`, which must outlive the browser.
    explicit Browser(const Scratch& scratch);
    Browser(const Browser&) = delete;
    Browser& operator=(const Browser&) = delete;
    ~Browser();

    /// Loads page.html afresh.
    void open(const std::string& query = "");

    /// Awaits a promise.
    nlohmann::json evaluate(const std::string& expression);
    std::string text_of(const std::string& selector);

    /// Whether all of the element is in the window.
    bool shows(const std::string& selector);

    void point_at(Pixel place);
    void click(Pixel place);
    /// Scrolls to the element first.
    void click(const std::string& selector);
    void drag(Pixel from, Pixel to, int steps = 2);
    void turn_wheel(Pixel place, int pixels);

    /// A character, or Enter, Tab, Escape, ArrowLeft or Paste.
    void press(const std::string& key);
    void type(const std::string& text);

private:
    nlohmann::json call(const std::string& method, const nlohmann::json& parameters);
    void send(const std::string& method, const nlohmann::json& parameters);
    nlohmann::json receive();
    void navigate(const std::string& address);
    void mouse(const char* type, Pixel place, bool is_held);
    void send_key(const std::string& key);
    void settle();

    const Scratch& scratch_;
    int socket_ = -1;
    std::unique_ptr<Process> process_;
    std::string unread_;
    std::string session_;
    int last_id_ = 0;
    bool has_loaded_ = false;
};

}  // namespace ibweave::testing
