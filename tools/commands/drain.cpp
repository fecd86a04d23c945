#include "formats/config/policy_edit.hpp"
#include "tools/common/live_arguments.hpp"

namespace ibweave {

namespace {

struct DrainOptions {
    std::vector<std::string> parts;
    PolicyTarget policy;
};

ExitCode drain(const DrainOptions& options) {
    const PolicyEditor editor(options.policy);
    std::vector<std::string> added;
    edit_drains(editor.file(), [&](std::vector<std::string>& drains) {
        for (const std::string& name : options.parts) {
            if (!has_word(drains, name)) drains.push_back(added.emplace_back(name));
        }
    });
    const std::optional<Status> status = editor.await_sweep();
    if (!status) return ExitCode::Sound;
    bool are_all_drained = true;
    std::vector<std::string> refused;
    for (const std::string& name : options.parts) {
        const auto found = std::ranges::find(status->drains, name, &Status::Drain::name);
        if (found == status->drains.end())
            throw RoutingError("{} is not among the drains in force; see ibweave status",
                               quote(name));
        print("{}\n", found->text);
        if (!found->warning.empty()) print_warning(found->warning);
        are_all_drained &= found->state == "drained";
        if (found->state == "refused" && has_word(added, name)) refused.push_back(name);
    }
    // Left in the policy, it could take effect on some later day.
    if (!refused.empty()) {
        edit_drains(editor.file(), [&](std::vector<std::string>& drains) {
            std::erase_if(drains, [&](const std::string& name) { return has_word(refused, name); });
        });
        editor.await_sweep();
    }
    return are_all_drained ? ExitCode::Sound : ExitCode::Faulty;
}

ExitCode undrain(const DrainOptions& options) {
    std::vector<std::string> ended;
    const PolicyEditor editor(options.policy);
    edit_drains(editor.file(), [&](std::vector<std::string>& drains) {
        for (const std::string& name : options.parts) {
            if (std::erase(drains, name) > 0)
                ended.push_back(name);
            else
                print_warning("the policy has no drain " + quote(name));
        }
        if (ended.empty()) throw InputError("spell the parts as the policy does");
    });
    const std::optional<Status> status = editor.await_sweep();
    if (!status) return ExitCode::Sound;
    for (const std::string& name : ended) print("the drain of {} has ended\n", quote(name));
    for (const auto& [code, text] : status->advice) print_warning(text);
    return ExitCode::Sound;
}

void add_drain_options(const std::pair<CLI::App&, DrainOptions&>& added) {
    auto& [command, options] = added;
    command.add_option("PART", options.parts, "A switch, or a cable as SWITCH:PORT")
        ->transform([](const std::string& part) { return std::string(trimmed(part)); })
        ->required();
    add_policy_target(command, options.policy);
}

}  // namespace

void add_drain_commands(Commands& commands) {
    add_drain_options(
        commands.add(drain, "drain", "Take traffic off switches or cables, and wait until it is"));
    add_drain_options(commands.add(undrain, "undrain", "Put them back into service"));
}

}  // namespace ibweave
