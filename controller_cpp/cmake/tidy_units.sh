#!/bin/sh
# Prints clang-tidy's arguments for each unit that a build folder compiles, if its path matches a pattern.
sed -n 's|^ *"file": "\(.*\)".*|\1|p' "$1/compile_commands.json" | grep "$2" | while read -r unit; do
  case $unit in
    # Only under this name does the analyser follow the source files that a unit includes.
    */unity_*) cp "$unit" "${unit%/*}/UnifiedSource.cxx" && unit=${unit%/*}/UnifiedSource.cxx ;;
  esac
  echo "-p $1 '$unit'"
done
