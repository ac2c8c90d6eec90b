package io.retag.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
    name = "generate-completion",
    description = "Prints the completion script for bash and zsh.",
    footer = "%nExample:%n  source <(retag generate-completion)")
final class CompletionCommand extends AutoComplete.GenerateCompletion {}
