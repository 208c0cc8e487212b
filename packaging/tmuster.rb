# typed: strict
# frozen_string_literal: true

# The Homebrew formula. The release workflow fills in the URL and the checksum, and attaches the result to the release.
class Tmuster < Formula
  desc "See which coding agent needs you, and jump to it"
  homepage "@HOMEPAGE@"
  url "@URL@"
  sha256 "@SHA256@"
  license "MIT"

  depends_on "rust" => :build
  depends_on "tmux"

  def install
    system "cargo", "install", *std_cargo_args
    system bin/"tmuster", "man", man
    bash_completion.install "completions/tmuster.bash" => "tmuster"
    zsh_completion.install "completions/_tmuster"
    fish_completion.install "completions/tmuster.fish"
  end

  def caveats
    "To add tmuster to tmux and your shell, run: tmuster setup"
  end

  test do
    ENV["TMUSTER_SCOPE"] = testpath.to_s
    assert_equal "[]", shell_output("#{bin}/tmuster list --json").strip
    assert_match "--listen", shell_output("#{bin}/tmuster-serve serve --help")
  end
end
