package io.retag.config;

import static java.util.stream.Collectors.joining;

import io.retag.domain.mistake.Mistakes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.comments.CommentLine;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.composer.Composer;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;
import org.snakeyaml.engine.v2.schema.FailsafeSchema;

/** Parses a file into YAML nodes. Errors never quote the file, because it contains passwords. */
final class YamlFile {
  static final int MAX_FILE_BYTES = 1 << 20;
  private static final int MAX_ALIAS_COUNT = 2000;

  // These occur in text pasted from a web page or typed with a Chinese input method.
  static final Pattern CONFUSABLE_CHARACTER = Pattern.compile("[\\u00a0\\u3000：]");
  static final String CONFUSABLE_CHARACTER_HINT =
      "has a no-break space, or a full-width space or colon. Retype it in ASCII.";

  private final ConfigErrorCollector errors;

  YamlFile(ConfigErrorCollector errors) {
    this.errors = errors;
  }

  void read(byte[] bytes, ConfigNode root) {
    String text = decodeText(bytes);
    Node document = composeDocument(text);
    if (!(document instanceof MappingNode)) {
      throw errors.createFatalError(
          0, "the file contains no \"key: value\" lines. \"retag init\" generates a starter file.");
    }
    new YamlTree(errors, text).populateNode(root, document);
  }

  private String decodeText(byte[] bytes) {
    try {
      if (bytes.length > MAX_FILE_BYTES) {
        throw errors.createFatalError(
            0, "the file is larger than 1 MiB. Split it into several jobs.");
      }
      StringWriter text = new StringWriter();
      new YamlUnicodeReader(new ByteArrayInputStream(bytes)).transferTo(text);
      return text.toString();
    } catch (CharacterCodingException e) {
      throw errors.createFatalError(0, "the file is not UTF-8 text. Save it as UTF-8.");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private @Nullable Node composeDocument(String text) {
    LoadSettings settings =
        LoadSettings.builder()
            .setSchema(new FailsafeSchema())
            .setMaxAliasesForCollections(MAX_ALIAS_COUNT)
            .build();
    try {
      Composer documents = new DepthLimitedComposer(settings, text);
      Node first = documents.hasNext() ? documents.next() : null;
      while (documents.hasNext()) {
        Node extra = documents.next();
        if (!isEmptyScalar(extra)) {
          throw errors.createFatalError(
              getLineNumber(extra), "a second document starts here. Remove the \"---\".");
        }
      }
      return first;
    } catch (MarkedYamlEngineException e) {
      throw createSyntaxError(e, text);
    } catch (ReaderException e) {
      int index = Math.max(0, text.indexOf(e.getCodePoint()));
      throw errors.createFatalError(
          text.substring(0, index).split("\n", -1).length,
          "the file contains a control character. Remove it, and save the file as UTF-8.");
    } catch (YamlEngineException e) {
      throw errors.createFatalError(
          0,
          "the file has more than %d aliases, or a key that is not text. Inline the aliased values, and put quotes around a value that contains {…}."
              .formatted(MAX_ALIAS_COUNT));
    }
  }

  private Mistakes createSyntaxError(MarkedYamlEngineException e, String text) {
    int line = getLineNumber(e.getProblemMark());
    int contextLine = getLineNumber(e.getContextMark());
    String contextLines =
        text.lines().limit(line).skip(Math.max(0, line - 2)).collect(joining("\n"));
    String hint =
        "Check the indentation and the space after each colon. Put double quotes around a whole value that contains \": \", starts with a quote or symbol, or has ${…} or {…} inside {…} or […].";
    if (String.valueOf(e.getProblem()).contains("TAB")) {
      hint = "Indent with spaces, not tabs.";
    } else if (contextLines.contains("```")) {
      hint = "Remove the ``` lines around it.";
    } else if (CONFUSABLE_CHARACTER.matcher(contextLines).find()) {
      hint = "This line or the one above " + CONFUSABLE_CHARACTER_HINT;
    }
    return errors.createFatalError(
        line,
        "this is not valid YAML, at column %d%s. %s"
            .formatted(
                e.getProblemMark().map(Mark::getColumn).orElse(0) + 1,
                (contextLine == 0 || contextLine == line)
                    ? ""
                    : ", in the part that begins on line " + contextLine,
                hint));
  }

  static boolean isEmptyScalar(Node node) {
    return node instanceof ScalarNode scalar && scalar.isPlain() && scalar.getValue().isEmpty();
  }

  static int getLineNumber(Node node) {
    return getLineNumber(node.getStartMark());
  }

  static int getLineNumber(Optional<Mark> mark) {
    return mark.isPresent() ? mark.get().getLine() + 1 : 0;
  }

  /** SnakeYAML recurses once per nesting level and has no depth limit. */
  private final class DepthLimitedComposer extends Composer {
    private final YamlLimits limits = new YamlLimits(errors);

    DepthLimitedComposer(LoadSettings settings, String text) {
      super(settings, new ParserImpl(settings, new StreamReader(settings, text)));
    }

    @Override
    protected Node composeScalarNode(Optional<Anchor> anchor, List<CommentLine> comments) {
      limits.countValues(1, parser.peekEvent().getStartMark());
      return super.composeScalarNode(anchor, comments);
    }

    @Override
    protected SequenceNode composeSequenceNode(Optional<Anchor> anchor) {
      limits.enterLevel(parser.peekEvent().getStartMark());
      SequenceNode node = super.composeSequenceNode(anchor);
      limits.exitLevel();
      return node;
    }

    @Override
    protected Node composeMappingNode(Optional<Anchor> anchor) {
      limits.enterLevel(parser.peekEvent().getStartMark());
      Node node = super.composeMappingNode(anchor);
      limits.exitLevel();
      return node;
    }
  }
}
