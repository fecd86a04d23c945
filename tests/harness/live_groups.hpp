#pragma once

#include "control/offline_subnet.hpp"

namespace ibweave::testing {

/// The MFTs of the switches, made only from what OpenSM would be told to install.
class InstalledMfts : public SwitchWriter {
public:
    /// Routes each group as OpenSM asks for it in a sweep, and then writes the stages.
    void sweep(Rollout& rollout, std::span<const Group> groups) {
        std::map<Lid, Group> by_lid;
        for (const Group& group : groups) by_lid[group.lid] = group;
        const GroupTable table{[&](Lid lid) { return by_lid.contains(lid); },
                               [&](Lid lid) { return by_lid.at(lid); }};
        rollout.advance(*this, NewLinks::Waiting);
        mfts.clear();
        for (const Group& group : groups) mfts[group.lid] = rollout.trees().route(group.lid, table);
        postponed += rollout.trees().has_postponed_trees() ? 1 : 0;
        rollout.advance(*this, NewLinks::Active);
    }

    bool write(const Stage& stage) override {
        for (const auto& [lid, tree] : stage.trees) mfts[lid] = tree;
        return true;
    }

    Mfts mfts;
    unsigned postponed = 0;  ///< The sweeps in which some tree had to wait.
};

}  // namespace ibweave::testing
