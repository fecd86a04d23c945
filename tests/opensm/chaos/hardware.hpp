#pragma once

#include <optional>

#include "harness/stage_judge.hpp"
#include "opensm/wire_record.hpp"

namespace ibweave::testing {

/// What the switches and ports really hold, whatever an SM believes. It is worked out from the
/// Sets that took effect, so it also covers the parts that no program can reach.
class Hardware {
public:
    explicit Hardware(const Fabric& fabric);

    const Fabric& fabric() const { return fabric_; }
    const std::vector<bool>& plugged() const { return plugged_; }

    /// The links whose two ends are Active. Those to hosts count too.
    std::vector<bool> active() const;
    std::size_t count_active_ports(SwitchIndex at) const;

    /// Entries above a switch's LinearFDBTop are blank.
    Installed tables() const;

    Lid lid_of(EndpointIndex host) const { return lids_[host]; }

    void set_plugged(LinkIndex link, bool is_plugged);
    void reboot(SwitchIndex at);

    /// Applies the Sets among `packets`, and describes the first stage that can loop, if any can.
    std::optional<std::string> play(std::span<const WireRecord> packets);

    std::size_t stages_judged() const { return stages_judged_; }

private:
    /// Both ends cease to be Active.
    void retrain(LinkIndex link);
    void apply(const WireRecord& write);
    void set_switch_port(SwitchIndex at, const umad_smp& smp);
    void set_host_port(Guid node_guid, const umad_smp& smp);
    std::optional<std::string> end_stage();

    const Fabric& fabric_;
    Installed written_;
    std::vector<Lid> tops_;
    std::vector<Lid> lids_;
    std::vector<bool> plugged_;
    std::vector<bool> is_port_active_;
    std::vector<bool> is_host_active_;

    Installed before_stage_;
    std::vector<bool> active_before_stage_;
    std::size_t stages_judged_ = 0;
};

}  // namespace ibweave::testing
