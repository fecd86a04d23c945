#include <iterator>
#include <sstream>

#include "command/fixture.hpp"
#include "harness/fabrics.hpp"
#include "harness/sites.hpp"

namespace ibweave::testing {

TEST_F(Command, GeneratesEachDrawnSiteFromItsArguments) {
    for (unsigned seed = 0; seed < 48; ++seed) {
        const SiteFabric site = draw_site(seed, 100);
        std::istringstream words("generate " + site.command);
        const Outcome outcome = ibweave(Words(std::istream_iterator<std::string>(words), {}));
        EXPECT_TRUE(outcome.output == dump_of(Fabric(site.inventory))) << site.command << '\n'
                                                                       << outcome.errors;
    }
}

}  // namespace ibweave::testing
