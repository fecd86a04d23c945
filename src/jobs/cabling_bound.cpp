// What the cabling allows the jobs.
//
// Idea. Whatever the tables are, a flow has to leave its leaf and its pod, and enter those of its
// receiver. A pod is a connected piece of the switches that are within some distance of a host. The
// cables out of each, and into each, are taken as one link, and the model is run on those links.
//
// Cost. As for real routes, with two links for each level.

#include "jobs/cabling_bound.hpp"

#include <algorithm>

#include "support/disjoint_sets.hpp"
#include "topology/host_distances.hpp"

namespace ibweave {

namespace {

constexpr unsigned most_levels_of_pods = 3;

/// By switch: the one that stands for its pod.
using Pods = std::vector<SwitchIndex>;

/// The lowest level has each switch by itself.
std::vector<Pods> find_pods(const Fabric& fabric) {
    const std::vector<unsigned> heights =
        distances_from(SwitchGraph(fabric), switches_with_hosts(fabric));
    DisjointSets pieces(fabric.switch_count());
    std::vector<Pods> levels(most_levels_of_pods);
    for (unsigned level = 0; level < levels.size(); ++level) {
        for (const Link& link : fabric.links()) {
            if (level > 0 && link.leads_to_switch() &&
                std::max(heights[link.owner], heights[link.peer_switch]) <= level)
                pieces.join(link.owner, link.peer_switch);
        }
        for (SwitchIndex at = 0; at < fabric.switch_count(); ++at)
            levels[level].push_back(pieces.leader(at));
    }
    return levels;
}

/// 0 unless all flows of the rings have one rate, which is then that of the other phases too.
float rate_of_every_flow(const JobTraffic& traffic) {
    for (std::uint32_t job = 0; job < traffic.size(); ++job) {
        if (traffic[job].gigabits() != traffic[0].gigabits() ||
            std::ranges::any_of(traffic[job].job().flows, [](Flow one) { return one.share != 1; }))
            return 0;
    }
    return traffic[0].gigabits();
}

/// The links of the fabric come first, for the hosts' own cables.
class Cuts {
public:
    explicit Cuts(const JobTraffic& traffic)
        : traffic_(traffic),
          fabric_(traffic.model().fabric),
          levels_(find_pods(fabric_)),
          bottlenecks_(bottlenecks_of(traffic.model())) {
        const float flow_rate = rate_of_every_flow(traffic);
        for (const Pods& pods : levels_) add_level(pods, flow_rate);
    }

    std::span<const Bottleneck> bottlenecks() const { return bottlenecks_; }

    JobFootprint footprint_of(std::uint32_t job, JobFootprint::Editor& editor) const {
        JobFootprint footprint(traffic_[job]);
        editor.open(footprint);
        ParcelList listed;
        for (const JobParcels::Receiver& receiver : traffic_[job].receivers()) {
            traffic_[job].list(receiver, listed);
            for (const Parcel& parcel : listed.parcels) add(parcel, receiver.port, editor);
        }
        editor.close();
        return footprint;
    }

private:
    void add_level(const Pods& pods, float flow_rate) {
        std::vector<float> gigabits(pods.size());
        std::vector<bool> are_alike(pods.size(), true);
        for (const Link& link : fabric_.links()) {
            if (!link.leads_to_switch() || pods[link.owner] == pods[link.peer_switch]) continue;
            const float rate = traffic_.model().ignore_speeds ? 1 : link.gigabits;
            gigabits[pods[link.owner]] += rate;
            if (rate != flow_rate) are_alike[pods[link.owner]] = false;
        }
        for (SwitchIndex pod = 0; pod < pods.size(); ++pod)
            bottlenecks_.insert(bottlenecks_.end(), 2,
                                {gigabits[pod] > 0 ? 1 / gigabits[pod] : 1, are_alike[pod]});
    }

    void add(const Parcel& parcel, EndpointIndex receiver, JobFootprint::Editor& editor) const {
        const SwitchIndex target = fabric_.endpoints()[receiver].attached_switch;
        editor.add(fabric_.link_to(receiver), parcel, 1);
        LinkIndex first = fabric_.link_count();
        for (const Pods& pods : levels_) {
            if (pods[parcel.source] == pods[target]) return;
            editor.add(first + 2 * pods[parcel.source], parcel, 1);
            editor.add(first + 2 * pods[target] + 1, parcel, 1);
            first += 2 * fabric_.switch_count();
        }
    }

    const JobTraffic& traffic_;
    const Fabric& fabric_;
    std::vector<Pods> levels_;
    std::vector<Bottleneck> bottlenecks_;
};

}  // namespace

std::vector<JobShares> shares_that_the_cabling_allows(const JobTraffic& traffic) {
    if (traffic.size() == 0) return {};
    const Cuts cuts(traffic);
    JobFootprint::Editor editor(cuts.bottlenecks().size());
    std::vector<JobFootprint> footprints;
    footprints.reserve(traffic.size());
    for (std::uint32_t job = 0; job < traffic.size(); ++job)
        footprints.push_back(cuts.footprint_of(job, editor));
    return shares_of_jobs(traffic, cuts.bottlenecks(), footprints);
}

}  // namespace ibweave
