/** One file per language. A symbol is written `lines ±kind owner.name | signature | doc`, where + means exported. */
import type { Language } from "../../../src/map/languages/names.ts";

interface Sample {
  text: string;
  symbols: string[];
  imports: Record<string, string>;
  declares?: string[];
}

export const SAMPLES: Record<Language, Sample> = {
  typescript: {
    text: `import rope, { tie as knot, type Loop } from "./rope.js";
import * as gear from "@crag/gear";
export { grade } from "./grade.ts";
export type * from "./types.ts";
import legacy = require("legacy");

/**
 * A way up the wall.
 * @see Wall
 */
export class Route<T> extends Line {
  #bolts = 0;
  /** Climbs it. */
  async climb(
    leader: string,
    second: T,
  ): Promise<void> {
    const { fall } = await import("./fall.ts");
    if (/[{"]/.test(leader)) fall("}");
  }
  private rest(): void {}
  clip = (bolt: number): void => {};
}
export interface Wall {
  height(): number;
}
// Metres to feet.
export const feet = (metres: number): number => metres * 3.28;
function hidden() {}
function listed() {}
export { listed };
export function pick(a: string): string;
export function pick(a: unknown) {
  return a;
}
export type Holds = import("./hold.ts").Hold[];
declare const BUILD: string;
export const { low, top: high } = limits();
`,
    symbols: [
      "11-23 +class Route | export class Route<T> extends Line | A way up the wall.",
      "14-20 +method Route.climb | async climb(leader: string, second: T): Promise<void> | Climbs it.",
      "21-21 -method Route.rest | private rest(): void",
      "22-22 +method Route.clip | clip = (bolt: number): void",
      "24-26 +type Wall | export interface Wall",
      "25-25 +method Wall.height | height(): number",
      "28-28 +function feet | export const feet = (metres: number): number | Metres to feet.",
      "29-29 -function hidden | function hidden()",
      "30-30 +function listed | function listed()",
      "32-35 +function pick | export function pick(a: string): string",
      '36-36 +type Holds | export type Holds = import("./hold.ts").Hold[]',
      "37-37 -constant BUILD | declare const BUILD: string",
      "38-38 +constant low | export const { low, top: high } = limits()",
      "38-38 +constant high | export const { low, top: high } = limits()",
    ],
    imports: {
      "./rope.js": "default tie Loop",
      "@crag/gear": "*",
      "./grade.ts": "grade",
      "./types.ts": "*",
      legacy: "*",
      "./fall.ts": "fall",
      "./hold.ts": "Hold",
    },
  },
  tsx: {
    text: `import { Card } from "./card";
export default function Topo({ name }: Props) {
  return <Card title={name}>It's {name && <b>{name}</b>}, isn't it</Card>;
}
export const Pin = () => (
  <a href="//pins">{1}</a>
);
`,
    symbols: [
      "2-4 +function Topo | export default function Topo({ name }: Props)",
      "5-7 +function Pin | export const Pin = ()",
    ],
    imports: { "./card": "Card" },
  },
  javascript: {
    text: `const { coil, flake: stack } = require("./rope");
const weigh = require("./scale").weigh;
/** @typedef {import("./rack").Rack} Rack */
// require("./commented")
const note = "require('./quoted')";

/** Sorts the rack. Call import("./prose") first. */
function sort(rack) {
  return \`\${rack.map((piece) => \`{\${piece}\`)}\`;
}
function Cam() {}
Cam.prototype.place = function (crack) {};
function unused() {}
module.exports = { sort, Cam, clean(piece) {} };
exports.count = (rack) => rack.length;
`,
    symbols: [
      `5-5 -constant note | const note = "require('./quoted')" | require("./commented")`,
      '8-10 +function sort | function sort(rack) | Sorts the rack. Call import("./prose") first.',
      "11-11 +function Cam | function Cam()",
      "12-12 +method Cam.place | Cam.prototype.place = function (crack)",
      "13-13 -function unused | function unused()",
      "14-14 +function clean | clean(piece)",
      "15-15 +function count | exports.count = (rack)",
    ],
    imports: { "./rope": "coil flake", "./scale": "weigh", "./rack": "Rack" },
  },
  python: {
    text: `import os.path, crag.gear as gear
from . import rope
from ..wall.holds import (jug, crimp as edge)
from crag import *

MAX_LOAD = 22

class Route(Line):
    """A way up.

    More words.
    """

    @property
    def grade(self) -> str:
        '''Its difficulty.'''
        from .grades import scale
        text = """
def not_a_function(): pass
"""
        return scale(
    text)

    def _rest(self): pass

# Lowers off.
async def lower(
    climber,
    speed=1,
):
    def inner():
        pass
`,
    symbols: [
      "6-6 +constant MAX_LOAD | MAX_LOAD = 22",
      "8-24 +class Route | class Route(Line) | A way up.",
      "15-22 +method Route.grade | def grade(self) -> str | Its difficulty.",
      "24-24 -method Route._rest | def _rest(self)",
      "27-32 +function lower | async def lower(climber, speed=1) | Lowers off.",
    ],
    imports: {
      "os.path": "*",
      "crag.gear": "*",
      ".": "rope",
      "..wall.holds": "jug crimp",
      crag: "*",
      ".grades": "scale",
    },
  },
  go: {
    text: `package wall

import (
	"fmt"
	kit "example.com/crag/gear"
	_ "example.com/crag/driver"
	"example.com/rope/v2"
)

// Route is a way up.
type Route[T any] struct {
	bolts int
}

type Climber interface {
	Climb(r Route) error
}

const (
	// Easy is the first grade.
	Easy = iota
	hard
)

// Clip clips a bolt.
func (r *Route[T]) Clip(draw kit.Draw) error {
	return fmt.Errorf(\`}\`, '{', rope.Length)
}

func rest() {}
`,
    symbols: [
      "11-13 +class Route | type Route[T any] struct | Route is a way up.",
      "15-17 +type Climber | type Climber interface",
      "16-16 +method Climber.Climb | Climb(r Route) error",
      "21-21 +constant Easy | Easy = iota | Easy is the first grade.",
      "22-22 -constant hard | hard",
      "26-28 +method Route.Clip | func (r *Route[T]) Clip(draw kit.Draw) error | Clip clips a bolt.",
      "30-30 -function rest | func rest()",
    ],
    imports: {
      fmt: "Errorf",
      "example.com/crag/gear": "Draw",
      "example.com/crag/driver": "*",
      "example.com/rope/v2": "Length",
    },
  },
  rust: {
    text: `//! The wall.
mod holds;
#[path = "sys/unix.rs"]
mod sys;
use crate::gear::{self, cam::{Cam, Size as Width}, nut::*};
pub use super::Rope;

/// A way up.
#[derive(Debug)]
pub struct Route<'a> {
    name: &'a str,
}

impl<'a> Route<'a> {
    /// Climbs it.
    pub fn climb(&self) -> char {
        crate::log::write(r#"}"#);
        '{'
    }
    fn rest(&self) {}
}

pub trait Belay {
    fn catch(&self);
}

#[cfg(test)]
mod tests {
    use super::*;
    use super::super::Wall;
    fn works() {}
}
`,
    symbols: [
      "10-12 +class Route | pub struct Route<'a> | A way up.",
      "16-19 +method Route.climb | pub fn climb(&self) -> char | Climbs it.",
      "20-20 -method Route.rest | fn rest(&self)",
      "23-25 +type Belay | pub trait Belay",
      "24-24 +method Belay.catch | fn catch(&self)",
      "28-32 -module tests | mod tests",
      "31-31 -function tests.works | fn works()",
    ],
    imports: {
      "self::holds": "*",
      "./sys/unix.rs": "*",
      "crate::gear": "*",
      "crate::gear::cam": "Cam Size",
      "crate::gear::nut": "*",
      "crate::log": "write",
      super: "Rope Wall",
    },
  },
  java: {
    text: `package crag.wall;

import crag.gear.Cam;
import static crag.gear.Rack.sort;
import crag.rope.*;

/** A way up a {@link Wall}. */
public class Route {
  public static final int BOLTS = 9;
  private int tries;

  /**
   * Climbs it.
   */
  @Override
  public void climb(Rope rope) {
    log("}");
  }

  private void rest() {}

  interface Pitch {
    int length();
  }
}
`,
    symbols: [
      "8-25 +class Route | public class Route | A way up a Wall.",
      "9-9 +constant Route.BOLTS | public static final int BOLTS = 9",
      "15-18 +method Route.climb | public void climb(Rope rope) | Climbs it.",
      "20-20 -method Route.rest | private void rest()",
      "22-24 -type Route.Pitch | interface Pitch",
      "23-23 +method Pitch.length | int length()",
    ],
    imports: {
      "crag.gear.Cam": "Cam",
      "crag.gear.Rack.sort": "sort",
      "crag.wall": "Override Rope",
      "crag.rope": "Override Rope",
    },
    declares: ["crag.wall", "crag.wall.*", "crag.wall.Route"],
  },
  csharp: {
    text: `using Crag.Gear;

namespace Crag.Wall;

/// <summary>
/// A way up a <see cref="Face"/>.
/// </summary>
public class Route
#if MODERN
    : Line
#else
    : Path
#endif
{
    static readonly int[] Bolts = [];
    public Rope Rope { get; set; }

    [Pure]
    public void Climb(params Cam[] cams)
    {
        var path = @"c:\\}";
    }

    void Rest() { }
}
`,
    symbols: [
      "8-25 +class Route | public class Route : Line | A way up a Face.",
      "15-15 -constant Route.Bolts | static readonly int[] Bolts = []",
      "16-16 +method Route.Rope | public Rope Rope",
      "18-22 +method Route.Climb | public void Climb(params Cam[] cams)",
      "24-24 -method Route.Rest | void Rest()",
    ],
    imports: {
      "Crag.Gear": "Crag Line Path Rope Pure Cam",
      Crag: "Crag Line Path Rope Pure Cam",
      "Crag.Wall": "Crag Line Path Rope Pure Cam",
    },
    declares: ["Crag.Wall", "Crag.Wall.*", "Crag.Wall.Route"],
  },
  cpp: {
    text: `#ifndef ROUTE_H
#define ROUTE_H
#include "gear/cam.h"
#include <vector>

/* The larger one. */
#define MAX(a, b) \\
  ((a) > (b) ? (a) : (b))

typedef struct { int x; } hold_t;
static int tries;
#ifdef _WIN32
int open_wall(wchar_t *name) {
#else
int open_wall(char *name) {
#endif
  return '}';
}

namespace crag {
/// A way up.
class CRAG_API Route {
 public:
  int Climb(int speed) const LOCKS_EXCLUDED(mu_);
 private:
  void Rest();
  int bolts_ GUARDED_BY(mu_);
};

void Route::Rest() {
}
}
#endif
`,
    symbols: [
      "7-8 +function MAX | #define MAX(a, b) | The larger one.",
      "10-10 +class hold_t | typedef struct",
      "11-11 -constant tries | static int tries",
      "13-18 +function open_wall | int open_wall(wchar_t *name)",
      "22-28 +class crag.Route | class Route | A way up.",
      "24-24 +method Route.Climb | int Climb(int speed) const",
      "26-26 -method Route.Rest | void Rest()",
      "30-31 +method Route.Rest | void Route::Rest()",
    ],
    imports: { "gear/cam.h": "*", "<vector>": "*" },
  },
  ruby: {
    text: `require "crag/gear"
require_relative "rope"

module Crag
  autoload :Wall, "crag/wall"

  # A way up.
  class Route < Line
    BOLTS = 9

    # Climbs it.
    def climb(leader, speed: 1)
      leader.each do |move|
        move.call
      end
    end

    def self.named(name) = new(name)

    private

    def rest
      sleep 1
    end
  end
end
`,
    symbols: [
      "4-26 +module Crag | module Crag",
      "8-25 +class Crag.Route | class Route < Line | A way up.",
      "9-9 +constant Route.BOLTS | BOLTS = 9",
      "12-16 +method Route.climb | def climb(leader, speed: 1) | Climbs it.",
      "18-18 +method Route.named | def self.named(name)",
      "22-24 -method Route.rest | def rest",
    ],
    imports: { "crag/gear": "*", "./rope": "*", "crag/wall": "Wall" },
  },
  php: {
    text: `<?php
namespace Crag\\Wall;

use Crag\\Gear\\{Cam, Nut as Wire};
require_once __DIR__ . '/boot.php';

/** A way up. */
final class Route extends Line
{
    public const BOLTS = 9;

    #[Pure]
    public function climb(int $speed): void
    {
        echo <<<TEXT
        }
        TEXT;
    }

    private function rest() {}
}

function grade($route) {}
`,
    symbols: [
      "8-21 +class Route | final class Route extends Line | A way up.",
      "10-10 +constant Route.BOLTS | public const BOLTS = 9",
      "12-18 +method Route.climb | public function climb(int $speed): void",
      "20-20 -method Route.rest | private function rest()",
      "23-23 +function grade | function grade($route)",
    ],
    imports: {
      "Crag\\Gear\\Cam": "Cam",
      "Crag\\Gear\\Nut": "Nut",
      "./boot.php": "*",
      "Crag\\Wall": "Crag Cam Nut Wire Line Pure",
    },
    declares: ["Crag\\Wall", "Crag\\Wall\\*", "Crag\\Wall\\Route", "Crag\\Wall\\grade"],
  },
};
