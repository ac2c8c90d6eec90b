package io.retag.domain.expression;

/**
 * SQL's LIKE, by code point. Unlike a regular expression, it takes at most the product of the two
 * lengths.
 */
final class LikeMatcher {
  private LikeMatcher() {}

  static boolean matches(String text, String pattern) {
    int textIndex = 0;
    int patternIndex = 0;
    // Where to resume if the last % must match one more character.
    int retryTextIndex = 0;
    int retryPatternIndex = -1;
    while (textIndex < text.length()) {
      int actual = text.codePointAt(textIndex);
      boolean escaped = patternIndex + 1 < pattern.length() && pattern.charAt(patternIndex) == '\\';
      int symbolIndex = escaped ? patternIndex + 1 : patternIndex;
      int symbol = symbolIndex < pattern.length() ? pattern.codePointAt(symbolIndex) : -1;
      if (symbol == '%' && !escaped) {
        retryPatternIndex = ++patternIndex;
        retryTextIndex = textIndex;
      } else if (symbol == actual || (symbol == '_' && !escaped)) {
        patternIndex = symbolIndex + Character.charCount(symbol);
        textIndex += Character.charCount(actual);
      } else if (retryPatternIndex >= 0) {
        retryTextIndex = text.offsetByCodePoints(retryTextIndex, 1);
        textIndex = retryTextIndex;
        patternIndex = retryPatternIndex;
      } else {
        return false;
      }
    }
    while (patternIndex < pattern.length() && pattern.charAt(patternIndex) == '%') {
      patternIndex++;
    }
    return patternIndex == pattern.length();
  }
}
