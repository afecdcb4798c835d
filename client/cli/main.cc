#include <cstdlib>

#include "client/cli/commands.h"
#include "client/cli/session.h"

int main(int argc, char** argv) {
  using namespace terrane::cli;
  // gRPC would print lines of its own, as of a failed handshake, before the error that explains them.
  setenv("GRPC_VERBOSITY", "NONE", /*overwrite=*/0);
  const terrane::Command program = {.name = "terrane",
                                    .summary = "Fetches and edits the terrain of a Terrane server.",
                                    .examples =
                                        "  terrane world list\n"
                                        "  terrane map -o map.png\n"
                                        "  terrane get height --tile -3,5 --format r32 -o height.r32\n"
                                        "  terrane export --tiles 0,0:3,3 --for unity -o terrain\n"
                                        "  terrane get --help",
                                    .options = SessionOptions(),
                                    .subcommands = {
                                        BakeCommand(),
                                        EditCommand(),
                                        EnvironmentCommand(),
                                        ExplainCommand(),
                                        ExportCommand(),
                                        FindCommand(),
                                        FlyCommand(),
                                        GetCommand(),
                                        InitCommand(),
                                        MapCommand(),
                                        PathCommand(),
                                        ProbeCommand(),
                                        RayCommand(),
                                        SitesCommand(),
                                        SplitCommand(),
                                        TokenCommand(),
                                        WalkableCommand(),
                                        WorldCommand(),
                                    }};
  return terrane::RunProgram(program, argc, argv);
}
