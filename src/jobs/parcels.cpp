#include "jobs/parcels.hpp"

#include <algorithm>

#include "support/sequences.hpp"

namespace ibweave {

namespace {

/// Each shift that is counted takes two bytes on each of the job's links.
constexpr std::size_t most_ranks_with_all_shifts = 1024;
constexpr std::uint16_t shifts_in_a_sample = 256;
constexpr std::uint16_t no_phase = 0xffff;

}  // namespace

JobParcels::JobParcels(const LoadModel& model, const Job& job, const PathSelection* steering)
    : model_(&model), job_(&job), steering_(steering), pairs_(job.flows.size()) {
    std::size_t most_ranks = 1;
    for (const std::vector<EndpointIndex>& ports : job.rails) {
        add_rail(ports);
        most_ranks = std::max(most_ranks, ports.size());
        pairs_ += ports.size() * ports.size();
    }
    xor_steps_ = XorSteps(static_cast<std::uint32_t>(most_ranks)).count();
    choose_shifts(most_ranks);
    for (const auto& [source, destination, share] : job.flows) {
        if (source == destination) continue;
        flows_.push_back({{source, destination, share}, JobPattern::Ring});
        if (!job.rails.empty())
            flows_.push_back({{destination, source, share}, JobPattern::BackwardRing});
    }
    std::ranges::stable_sort(flows_, {},
                             [](const SteadyFlow& one) { return one.flow.destination; });
    find_receivers();
    if (steering != nullptr) pairs_ <<= model.lids.lmc();
}

void JobParcels::add_rail(std::span<const EndpointIndex> ports) {
    const auto ranks = static_cast<std::uint32_t>(ports.size());
    if (partners_.empty() || partners_.back().in_trees.size() != ranks)
        partners_.push_back({neighbours_in_two_trees(ranks), senders_in_layouts(ranks)});
    Rail& rail = rails_.emplace_back(Rail{ports, {}, indices(ranks), partners_.size() - 1});
    const auto switch_of = [&](std::uint32_t rank) {
        return model_->fabric.endpoints()[ports[rank]].attached_switch;
    };
    for (const std::uint32_t rank : sorted_indices(ports.size(), {}, switch_of)) {
        if (rail.senders.empty() || rail.senders.back().at != switch_of(rank))
            rail.senders.push_back({switch_of(rank)});
        rail.senders.back().ranks.push_back(rank);
        rail.senders_of_rank[rank] = static_cast<std::uint32_t>(rail.senders.size() - 1);
    }
}

/// At even distances, a sample could fall in step with the size of the leaves.
void JobParcels::choose_shifts(std::size_t ranks) {
    shifts_ = static_cast<unsigned>(ranks - 1);
    if (ranks <= most_ranks_with_all_shifts) return;
    std::vector<std::uint32_t> order = indices(shifts_);
    std::mt19937_64 random(ranks);
    shuffle_repeatably(order, random);
    phase_of_shift_.assign(shifts_, no_phase);
    for (std::uint16_t phase = 0; phase < shifts_in_a_sample; ++phase)
        phase_of_shift_[order[phase]] = phase;
    shifts_ = shifts_in_a_sample;
}

void JobParcels::find_receivers() {
    std::vector<Receiver> ports;
    for (std::uint32_t rail = 0; rail < rails_.size(); ++rail) {
        for (std::uint32_t rank = 0; rank < rails_[rail].ports.size(); ++rank)
            ports.push_back({.port = rails_[rail].ports[rank], .rail = rail, .rank = rank});
    }
    for (const SteadyFlow& one : std::span(flows_).first(rails_.empty() ? flows_.size() : 0)) {
        if (ports.empty() || ports.back().port != one.flow.destination)
            ports.push_back({.port = one.flow.destination});
    }
    std::ranges::sort(ports, {}, &Receiver::port);
    std::uint32_t flow = 0;
    for (Receiver& receiver : ports) {
        receiver.first_flow = flow;
        while (flow < flows_.size() && flows_[flow].flow.destination == receiver.port) ++flow;
        receiver.end_of_flows = flow;
        const LidBlock block = model_->lids.block(receiver.port);
        const unsigned lids_used = steering_ != nullptr ? std::max(block.size, 1U) : 1;
        for (unsigned offset = 0; offset < lids_used; ++offset)
            receivers_.emplace_back(receiver).lid = block.base + offset;
    }
}

void JobParcels::leave_out(const std::function<bool(EndpointIndex)>& is_left_out) {
    const std::size_t count = receivers_.size();
    if (std::erase_if(receivers_, [&](const Receiver& one) { return is_left_out(one.port); }) > 0)
        pairs_ = pairs_ * receivers_.size() / count;
}

bool JobParcels::sends_to(EndpointIndex sender, const Receiver& receiver) const {
    return steering_ == nullptr ||
           select_lid(*steering_, model_->lids, sender, receiver.port) == receiver.lid;
}

void JobParcels::list(const Receiver& receiver, ParcelList& listed, Shifts shifts) const {
    std::vector<Parcel>& parcels = listed.parcels;
    parcels.clear();
    if (receiver.rail != no_index) {
        list_all_to_all(receiver, listed, shifts);
        add_trees_and_steps(receiver, parcels);
        if (shifts == Shifts::Listed) add_layouts(receiver, parcels);
        std::erase_if(parcels, [](const Parcel& parcel) {
            return parcel.amounts[JobPattern::AllToAll] == 0;
        });
    }
    for (std::uint32_t index = receiver.first_flow; index < receiver.end_of_flows; ++index) {
        const auto& [flow, pattern] = flows_[index];
        if (!sends_to(flow.source, receiver)) continue;
        const SwitchIndex source = model_->fabric.endpoints()[flow.source].attached_switch;
        auto parcel = std::ranges::find(parcels, source, &Parcel::source);
        if (parcel == parcels.end()) parcel = parcels.insert(parcel, {source});
        parcel->amounts[pattern] += flow.share;
    }
}

/// One parcel for each of the rail's switches, in their order.
void JobParcels::list_all_to_all(const Receiver& receiver, ParcelList& listed,
                                 Shifts shifts) const {
    const Rail& rail = rails_[receiver.rail];
    const auto ranks = static_cast<std::uint32_t>(rail.ports.size());
    const float share = 1 / static_cast<float>(ranks - 1);
    const auto is_sender = [&](std::uint32_t rank) {
        return rank != receiver.rank && sends_to(rail.ports[rank], receiver);
    };
    listed.shifts.resize(ranks);
    std::uint16_t* next = listed.shifts.data();
    const SwitchIndex target = rail.senders[rail.senders_of_rank[receiver.rank]].at;
    for (const auto& [at, its_ranks] : rail.senders) {
        Parcel& parcel = listed.parcels.emplace_back(Parcel{at});
        const auto senders = steering_ != nullptr ? std::ranges::count_if(its_ranks, is_sender)
                                                  : std::ssize(its_ranks) - (at == target ? 1 : 0);
        parcel.amounts[JobPattern::AllToAll] = share * static_cast<float>(senders);
        parcel.amounts[JobPattern::Pairwise] = parcel.amounts[JobPattern::AllToAll];
        if (shifts == Shifts::LeftOut) continue;
        const std::uint16_t* first = next;
        for (const std::uint32_t rank : its_ranks) {
            if (!is_sender(rank)) continue;
            const std::uint32_t shift = receiver.rank + (rank > receiver.rank ? ranks : 0) - rank;
            *next = has_all_shifts() ? static_cast<std::uint16_t>(shift - 1)
                                     : phase_of_shift_[shift - 1];
            if (*next != no_phase) ++next;
        }
        parcel.shifts = {first, next};
    }
}

void JobParcels::add_layouts(const Receiver& receiver, std::span<Parcel> parcels) const {
    const Rail& rail = rails_[receiver.rail];
    const LayoutSenders& senders = partners_[rail.partners].in_layouts[receiver.rank];
    for (unsigned place = 0; place < senders.size(); ++place) {
        if (senders[place] != receiver.rank && sends_to(rail.ports[senders[place]], receiver))
            parcels[rail.senders_of_rank[senders[place]]].in_layouts |=
                static_cast<std::uint16_t>(1U << place);
    }
}

void JobParcels::add_trees_and_steps(const Receiver& receiver, std::span<Parcel> parcels) const {
    const Rail& rail = rails_[receiver.rail];
    for (const std::uint32_t rank : partners_[rail.partners].in_trees[receiver.rank]) {
        if (sends_to(rail.ports[rank], receiver))
            parcels[rail.senders_of_rank[rank]].amounts[JobPattern::Trees] += share_of_a_tree_edge;
    }
    const XorSteps steps(static_cast<std::uint32_t>(rail.ports.size()));
    const float share = 1 / static_cast<float>(xor_steps_);
    for (unsigned step = 0; step < steps.count() && steps.takes_part(receiver.rank); ++step) {
        const std::uint32_t rank = steps.partner(receiver.rank, step);
        if (!sends_to(rail.ports[rank], receiver)) continue;
        Parcel& parcel = parcels[rail.senders_of_rank[rank]];
        parcel.xor_steps |= static_cast<std::uint16_t>(1U << step);
        parcel.amounts[JobPattern::Xor] += share;
    }
}

}  // namespace ibweave
