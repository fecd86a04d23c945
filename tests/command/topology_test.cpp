#include "command/fixture.hpp"
#include "harness/text.hpp"

namespace ibweave::testing {

TEST_F(Command, TopologyYamlKeepsNamesAsText) {
    std::string dump = generated({"mport", "4", "2"});
    for (const auto& [from, to] : {std::pair("node00000", "007"),
                                   {"node00001", "a:b"},
                                   {"node00002", "null"},
                                   {"node00003", "*x"},
                                   {"L1-00001", "\r- x: \xc2\x85\xe2\x80\xa8\xff"}})
        dump = replaced(dump, from, to);
    scratch.write("odd.topo", dump);
    const std::string yaml = ibweave({"topology", "odd.topo", "--yaml"}).output;
    EXPECT_THAT(yaml, ::testing::StartsWith(R"yaml(---
- topology: fabric
  cluster_default: true
  tree:
    switches:
      # "\r- x: \x85\u2028\xff" (0x0200000001000010)
      - switch: leaf1
        nodes: "null"
      # "L1-00000" (0x0200000001000000)
      - switch: leaf2
        nodes: "007"
)yaml"));
    EXPECT_THAT(yaml,
                ::testing::EndsWith("group1\n        children: \"leaf1,leaf2,leaf3,leaf4\"\n"));
    EXPECT_EQ(ibweave({"topology", "odd.topo", "--out", "topology.yaml"}).status, 0);
    EXPECT_EQ(scratch.read("topology.yaml"), yaml);
}

}  // namespace ibweave::testing
