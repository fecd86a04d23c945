#include "formats/config/policy_edit.hpp"
#include "formats/state/sm_record.hpp"
#include "tools/common/drain_preview.hpp"
#include "tools/common/live_arguments.hpp"
#include "tools/report/status_output.hpp"

namespace ibweave {

namespace {

using PartList = std::vector<std::string>;
using PartMatcher = std::function<bool(const std::string&)>;

struct DrainOptions {
    PartList parts;
    PolicyTarget policy;
    bool force = false;
    bool json = false;
};

/// One run of `drain` or `undrain`.
class DrainEditor {
public:
    explicit DrainEditor(const DrainOptions& options) : options_(options), editor_(options.policy) {
        const std::optional<Status>& master = editor_.master();
        if (!master) return;
        const auto state_file = state_file_of(options.policy.source.find_directory(), *master);
        if (exists(fabric_file_of(state_file))) preview_.emplace(state_file);
        lapsed_ = master->lapsed_drains;
        for (const Status::Drain& drain : master->drains) {
            if (drain.source == to_string(DrainSource::FormerMaster))
                inherited_.push_back(drain.name);
        }
    }

    ExitCode drain() {
        if (editor_.master() && !preview_ && !options_.force)
            throw RoutingError(
                "the master has stored no fabric to judge the drain by; restart it, or give "
                "--force");
        std::vector<Drain> refusals = judge_and_add();
        if (!refusals.empty()) return report(refusals);
        const std::optional<Status> status = editor_.await_sweep();
        return status ? report(*status) : report(std::vector<Status::Drain>(), 0);
    }

    ExitCode undrain() {
        const PartMatcher is_named = matcher(options_.parts);
        // The policy has to take on a former master's drain before it can drop it.
        std::erase_if(inherited_, std::not_fn(is_named));
        if (!inherited_.empty()) {
            edit_drains(editor_.file(), [&](PartList& drains) { add(inherited_, drains); });
            editor_.await_step();
        }
        PartList ended;
        edit_drains(editor_.file(), [&](PartList& drains) {
            std::ranges::copy_if(drains, std::back_inserter(ended), is_named);
            std::erase_if(drains, is_named);
        });
        const std::optional<Status> status = editor_.await_sweep();
        const PartMatcher has_ended = matcher(ended);
        for (const std::string& name : options_.parts) {
            if (!has_ended(name)) print_warning("there is no drain of " + quote(name));
        }
        if (options_.json) print_json({{"changed", !ended.empty()}, {"ended", ended}});
        if (!status) return ExitCode::Sound;
        for (const std::string& name : options_.json ? PartList() : ended)
            print("the drain of {} has ended\n", quote(name));
        for (const auto& [code, text] : status->advice) print_warning(text);
        return ExitCode::Sound;
    }

private:
    PartMatcher matcher(const PartList& names) const {
        if (preview_) return preview_->names().matcher(names);
        return [names](const std::string& name) { return has_word(names, name); };
    }

    void add(const PartList& names, PartList& drains) {
        for (const std::string& name : names) {
            if (!has_word(drains, name)) drains.push_back(added_.emplace_back(name));
        }
    }

    /// Under the policy's lock, so that two drains cannot each count on the other's part.
    std::vector<Drain> judge_and_add() {
        const PartMatcher is_named = matcher(options_.parts);
        const auto has_lapsed = [&](const std::string& name) { return has_word(lapsed_, name); };
        std::vector<Drain> refusals;
        bool renews = false;
        edit_drains(editor_.file(), [&](PartList& drains) {
            PartList asked = inherited_;
            std::ranges::copy_if(drains, std::back_inserter(asked), std::not_fn(has_lapsed));
            const bool may_be_absent = options_.force || options_.policy.wait.count() == 0;
            if (preview_)
                refusals =
                    preview_->refusals(asked, options_.parts, {options_.force, may_be_absent});
            if (!refusals.empty()) return;
            // The master obeys a drain that has lapsed only once it has seen a policy without it.
            renews = std::erase_if(drains, [&](const std::string& name) {
                         return has_lapsed(name) && is_named(name);
                     }) > 0;
            if (!renews) add(options_.parts, drains);
        });
        if (!renews) return refusals;
        lapsed_ = editor_.await_step().lapsed_drains;
        return judge_and_add();
    }

    ExitCode report(std::span<const Drain> refusals) const {
        std::vector<Status::Drain> drains;
        for (const Drain& drain : refusals)
            drains.push_back({drain.name, std::string(to_string(drain.state)), describe(drain)});
        return report(drains, 0);
    }

    ExitCode report(const Status& status) {
        std::vector<Status::Drain> drains;
        for (const std::string& name : options_.parts) {
            const auto found = std::ranges::find(status.drains, name, &Status::Drain::name);
            if (found == status.drains.end())
                throw RoutingError("{} is not among the drains in force; see ibweave status",
                                   quote(name));
            drains.push_back(*found);
        }
        take_back_if_refused(drains);
        for (const auto& [code, text] : status.advice) {
            if (code == number(Notice::FewUplinks)) print_warning(text);
        }
        const auto change = editor_.change_in(status);
        return report(drains, change ? change->trees_cut : 0);
    }

    /// The fabric may have changed since the preview. Left in the policy, a refused drain could
    /// take effect on some later day.
    void take_back_if_refused(std::vector<Status::Drain>& drains) {
        const std::string_view refused = to_string(Drain::State::Refused);
        if (std::ranges::count(drains, refused, &Status::Drain::state) == 0) return;
        const PartList added = std::exchange(added_, {});
        edit_drains(editor_.file(), [&](PartList& listed) {
            std::erase_if(listed, [&](const std::string& name) { return has_word(added, name); });
        });
        editor_.await_sweep();
        std::erase_if(drains, [&](const Status::Drain& drain) { return drain.state != refused; });
    }

    ExitCode report(const std::vector<Status::Drain>& drains, std::uint64_t trees_cut) const {
        Json listed = Json::array();
        bool are_all_done = true;
        for (const Status::Drain& drain : drains) {
            listed.push_back(drain_json(drain));
            if (!options_.json) print("{}\n", drain.text);
            if (!drain.warning.empty()) print_warning(drain.warning);
            are_all_done &= drain.state == to_string(Drain::State::Drained) ||
                            drain.state == to_string(Drain::State::Absent);
        }
        if (options_.json)
            print_json(
                {{"changed", !added_.empty()}, {"drains", listed}, {"trees_cut", trees_cut}});
        else if (trees_cut > 0)
            print("{}\n", describe_cut_trees(trees_cut));
        return are_all_done ? ExitCode::Sound : ExitCode::Faulty;
    }

    const DrainOptions& options_;
    PolicyEditor editor_;
    std::optional<DrainPreview> preview_;
    PartList inherited_;
    PartList lapsed_;
    PartList added_;
};

ExitCode drain(const DrainOptions& options) {
    return DrainEditor(options).drain();
}

ExitCode undrain(const DrainOptions& options) {
    return DrainEditor(options).undrain();
}

void add_drain_options(const std::pair<CLI::App&, DrainOptions&>& added) {
    auto& [command, options] = added;
    command.add_option("PART", options.parts, "A switch, or a cable as SWITCH:PORT")
        ->transform([](const std::string& part) { return std::string(trimmed(part)); })
        ->required();
    add_json(command, options.json);
    add_policy_target(command, options.policy);
}

}  // namespace

void add_drain_commands(Commands& commands) {
    const auto added =
        commands.add(drain, "drain", "Take traffic off switches or cables, and wait until it is");
    add_drain_options(added);
    added.first.add_flag("--force", added.second.force,
                         "Even if under half of a leaf's uplinks are left, or a GUID is absent");
    add_drain_options(commands.add(undrain, "undrain", "Put them back into service"));
}

}  // namespace ibweave
