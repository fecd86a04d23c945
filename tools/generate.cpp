#include <iostream>

#include "commands.hpp"
#include "formats/ibnetdiscover.hpp"

namespace ibweave {

ExitCode generate(const GenerateOptions& options) {
    write_ibnetdiscover(std::cout, Fabric(generate_fabric(options)));
    return ExitCode::Sound;
}

}  // namespace ibweave
