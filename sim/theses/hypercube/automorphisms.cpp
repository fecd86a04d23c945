#include "theses/hypercube/automorphisms.hpp"

#ifdef IBWEAVE_HAS_BLISS
// Unlike its C++ interface, bliss's C interface is the same from version to version.
extern "C" {
#include <bliss/bliss_C.h>
}
#endif

#include <memory>

#include "support/errors.hpp"

namespace ibweave {

#ifdef IBWEAVE_HAS_BLISS

namespace {

using OwnedGraph = std::unique_ptr<BlissGraph, decltype(&bliss_release)>;

OwnedGraph copy_for_bliss(const Adjacency& graph) {
    OwnedGraph copy(bliss_new(static_cast<unsigned>(graph.size())), bliss_release);
    for (Node node = 0; node < graph.size(); ++node) {
        for (const Node neighbour : graph[node]) {
            if (node < neighbour) bliss_add_edge(copy.get(), node, neighbour);
        }
    }
    return copy;
}

}  // namespace

void for_each_generator(const Adjacency& graph, std::function<void(const unsigned*)> visit) {
    const auto pass_on = [](void* to, unsigned, const unsigned* image) {
        (*static_cast<decltype(visit)*>(to))(image);
    };
    bliss_find_automorphisms(copy_for_bliss(graph).get(), pass_on, &visit, nullptr);
}

std::vector<Node> canonical_names(const Adjacency& graph) {
    const OwnedGraph copy = copy_for_bliss(graph);
    const unsigned* names = bliss_find_canonical_labeling(copy.get(), nullptr, nullptr, nullptr);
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
