// The commands of `terrane`, one file each. main.cc lists them.
#pragma once

#include "support/command_line.h"

namespace terrane::cli {

Command BakeCommand();
Command EditCommand();
Command EnvironmentCommand();
Command ExplainCommand();
Command ExportCommand();
Command FindCommand();
Command FlyCommand();
Command GetCommand();
Command InitCommand();
Command MapCommand();
Command PathCommand();
Command ProbeCommand();
Command RayCommand();
Command SitesCommand();
Command SplitCommand();
Command TokenCommand();
Command WalkableCommand();
Command WorldCommand();
std::vector<Command> WorldAdminCommands();

}  // namespace terrane::cli
