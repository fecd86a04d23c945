// Spreads what the storage servers send.
//
// Idea. Each server's port shares its rate evenly among all other hosts. The routes to one host at
// a time that cross an overloaded link are put on the cheapest legal steps. A link's price rises
// steeply with its overload, and grows in each round that leaves it so.
//
// Invariant. Every entry is a legal step, and only those on these routes differ from the base.
//
// Cost. In each round and for each host, a walk from each switch with storage, or a search.

#include "jobs/storage_answers.hpp"

#include <algorithm>
#include <map>

#include "jobs/column_builder.hpp"
#include "jobs/pace_model.hpp"

namespace ibweave {

namespace {

class AnswerSpreader {
public:
    AnswerSpreader(const LoadModel& model, LegalSteps& steps, const Lfts& base,
                   std::span<const EndpointIndex> storage)
        : fabric_(model.fabric),
          base_(base),
          lfts_(base.overlay()),
          builder_(model.fabric, steps),
          links_(bottlenecks_of(model)),
          loads_(links_.size()),
          history_(links_.size(), 1) {
        std::map<SwitchIndex, unsigned> ports_on;
        std::vector<bool> stores(fabric_.endpoint_count());
        for (const EndpointIndex port : storage) {
            stores[port] = true;
            const Link& link = fabric_.links()[fabric_.link_to(port)];
            ++ports_on[link.owner];
            if (!model.ignore_speeds) gigabits_ = std::max(gigabits_, link.gigabits);
        }
        std::vector<EndpointIndex> clients = hosts_of(fabric_);
        std::erase_if(clients, [&](EndpointIndex port) { return stores[port]; });
        for (const EndpointIndex port : clients) {
            if (model.lids.block(port).size > 0) lids_.push_back(model.lids.block(port).base);
        }
        const float share = 1 / static_cast<float>(clients.size());
        for (const auto& [at, ports] : ports_on)
            sources_.push_back({at, share * static_cast<float>(ports)});
        std::ranges::stable_sort(sources_, std::greater{}, &Source::share);
    }

    Lfts run() && {
        for (const Lid lid : lids_) {
            builder_.start(lid, lfts_.column(lid));
            for (const Source& source : sources_) add_load(source, 1);
        }
        for (int round = 0; round < rounds && std::ranges::any_of(loads_, is_overload); ++round) {
            for (const Lid lid : lids_) move_routes_to(lid);
            for (std::size_t link = 0; link < loads_.size(); ++link)
                history_[link] += is_overload(loads_[link]) ? history_step : 0;
        }
        return std::move(lfts_);
    }

private:
    static constexpr int rounds = 8;
    static constexpr float rounding = 0.001F;
    static constexpr float history_step = 0.2F;
    static constexpr float price_of_a_change = 0.02F;

    struct Source {
        SwitchIndex at;
        float share;  ///< Of a port's rate, to one host.
    };

    static bool is_overload(float load) { return load > 1 + rounding; }

    static float price_of_overload(float load) {
        const float cube = load * load * load;
        return std::max(1.0F, cube * cube);
    }

    void add_load(const Source& source, float sign) {
        builder_.follow(source.at, [&](LinkIndex link) {
            loads_[link] += sign * gigabits_ * links_[link].per_gigabit * source.share;
        });
    }

    void move_routes_to(Lid lid) {
        const std::span<Port> column = lfts_.column(lid);
        builder_.start(lid, column);
        std::vector<Source> moving;
        for (const Source& source : sources_) {
            bool moves = false;
            builder_.follow(source.at, [&](LinkIndex link) { moves |= is_overload(loads_[link]); });
            moves ? moving.push_back(source) : builder_.hold_route_from(source.at);
        }
        if (moving.empty()) return;
        for (const Source& source : moving) add_load(source, -1);
        const std::vector<Port> earlier(column.begin(), column.end());
        const std::span<const Port> base = base_.column(lid);
        for_each_difference(earlier, base, [&](SwitchIndex at) {
            if (builder_.holders_of(at) == 0) column[at] = base[at];
        });
        for (const Source& source : moving) route(source, base, earlier);
    }

    /// Filling a link that is in use is free, so that others stay empty for the jobs.
    void route(const Source& source, std::span<const Port> base, std::span<const Port> earlier) {
        const float change = price_of_a_change * source.share;
        builder_.choose_route_from(
            source.at, [&](SwitchIndex at, LinkIndex link, float /*enough*/) {
                const float load = loads_[link];
                const float more = gigabits_ * links_[link].per_gigabit * source.share;
                const Port port = fabric_.links()[link].port;
                return history_[link] * (price_of_overload(load + more) - price_of_overload(load)) +
                       (load < rounding ? more : 0) + (port != base[at] ? change : 0) +
                       (port != earlier[at] ? change : 0);
            });
        builder_.hold_route_from(source.at);
        add_load(source, 1);
    }

    const Fabric& fabric_;
    const Lfts& base_;
    Lfts lfts_;
    ColumnBuilder builder_;
    std::vector<Bottleneck> links_;
    std::vector<float> loads_;
    std::vector<float> history_;
    std::vector<Lid> lids_;
    std::vector<Source> sources_;
    float gigabits_ = 1;
};

}  // namespace

Lfts spread_answers(const LoadModel& model, LegalSteps& steps, const Lfts& base,
                    std::span<const EndpointIndex> storage) {
    return AnswerSpreader(model, steps, base, storage).run();
}

}  // namespace ibweave
