#include <nlohmann/json.hpp>

#include "harness/expectations.hpp"
#include "harness/property.hpp"
#include "support/text.hpp"

namespace ibweave::testing {

TEST(Quoting, DisarmsControlCharactersAndBadBytes) {
    EXPECT_EQ(quote("a\x1b[2J\n\"b\xff"), R"("a\x1b[2J\n\"b\xff")");
    EXPECT_EQ(quote("nœud € 😀"), "\"nœud € 😀\"");
    EXPECT_EQ(escape("\\\r\t\x7f\xc2\x9b"), R"(\\\r\t\x7f\x9b)");
    EXPECT_EQ(escape("\xe2\x80\x8f\xef\xbb\xbf\xf4\x8f\xbf\xbf"), R"(\u200f\ufeff\U0010ffff)");
}

TEST(Quoting, TakesOnlyTheOneValidSpellingOfACharacter) {
    EXPECT_EQ(escape("\xc0\xaf"), R"(\xc0\xaf)");
    EXPECT_EQ(escape("\xed\xa0\x80"), R"(\xed\xa0\x80)");
    EXPECT_EQ(escape("\xf4\x90\x80\x80"), R"(\xf4\x90\x80\x80)");
    EXPECT_EQ(escape("\xe2\x82"), R"(\xe2\x82)");
    EXPECT_EQ(escape("\xe2\"x"), R"(\xe2\"x)");
}

TEST(Quoting, AnyBytesBecomeOneLineOfUtf8) {
    check_property(2000, [] {
        std::string bytes(draw<std::size_t>(0, 8), ' ');
        for (char& byte : bytes)
            byte = static_cast<char>(draw(0, 1) == 0 ? draw(0, 0xff) : draw(0x80, 0xbf));
        const std::string escaped = escape(bytes);
        EXPECT_NO_THROW(static_cast<void>(nlohmann::json(escaped).dump()));
        for (const char byte : escaped) EXPECT_GE(static_cast<unsigned char>(byte), ' ');
    });
}

}  // namespace ibweave::testing
