#include "theses/hypercube/automorphisms.hpp"

#ifdef IBWEAVE_HAS_BLISS
#include <bliss/graph.hh>
#endif

#include "support/errors.hpp"

namespace ibweave {

#ifdef IBWEAVE_HAS_BLISS

namespace {

struct BlissGraph : bliss::Graph {
    explicit BlissGraph(const Adjacency& graph)
        : bliss::Graph(static_cast<unsigned>(graph.size())) {
        for (Node node = 0; node < graph.size(); ++node) {
            for (const Node neighbour : graph[node]) {
                if (node < neighbour) bliss::Graph::add_edge(node, neighbour);
            }
        }
    }

    bliss::Stats statistics;
};

}  // namespace

void for_each_generator(const Adjacency& graph, std::function<void(const unsigned*)> visit) {
    const auto pass_on = [](void* to, unsigned, const unsigned* image) {
        (*static_cast<decltype(visit)*>(to))(image);
    };
    BlissGraph copy(graph);
    copy.find_automorphisms(copy.statistics, pass_on, &visit);
}

std::vector<Node> canonical_names(const Adjacency& graph) {
    BlissGraph copy(graph);
    const unsigned* names = copy.canonical_form(copy.statistics, nullptr, nullptr);
    return {names, names + graph.size()};
}

#else

constexpr const char* bliss_is_absent = "this needs bliss; install libbliss-dev and build again";

void for_each_generator(const Adjacency&, std::function<void(const unsigned*)>) {
    throw RoutingError(bliss_is_absent);
}

std::vector<Node> canonical_names(const Adjacency&) {
    throw RoutingError(bliss_is_absent);
}

#endif

}  // namespace ibweave
