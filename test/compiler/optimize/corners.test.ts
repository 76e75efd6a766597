// Code in which a pass must hold back, and which random programs write only once in hundreds.
import { test } from 'vitest'
import { expectRight } from '../lower/differential.ts'
import { flowShaderOf } from '../lower/generate-flow.ts'

test.each([
  [
    'an inner loop needs the old value of what the outer one carries',
    `for (int i = 0; i < (x & 3); i++) {
      for (int j = 0; j < (x & 3); j++) c = c * 7u + a;
      a = costly(b);
    }
    return c;`,
  ],
  [
    'a select needs what an earlier one with its mask gave',
    `uint p = costly(a), first = x > y ? p : b;
    uint q = first * 3u, second = x > y ? a : q;
    return first + second;`,
  ],
  [
    'an inner join starts with another constant than the outer one',
    'uint r = 1u; if (x > 2) { r = 2u; if (y > 1) r = costly(a); } return r;',
  ],
  [
    'an inner join sets all lanes, and the outer one must not',
    'uint r; if ((x & 1) == 0) { if (y > 1) r = costly(a); else r = costly(b); } return r;',
  ],
  [
    'the other side of a branch has set all lanes of the outer join',
    'if ((x & 1) == 0) c = costly(a); else { c = 0u; if (y > 1) c = costly(b); } return c;',
  ],
  [
    'each round of a loop starts a join anew, and only the last result is read',
    `uint r = 0u;
    for (int i = 0; i < knob; i++) {
      uint t = 0u;
      if (x > 3 * i) t = costly(a + uint(i));
      r = t;
    }
    return r;`,
  ],
  [
    'a lane meets the conditions of several links of a chain',
    `if (x < 2) c = costly(a);
    else if (x < 4) c = costly(b);
    else if (y < 2) c = costly(a + b);
    else c = costly(a ^ b);
    return c;`,
  ],
  [
    'a lane leaves between an inner join and the outer one',
    `uint r;
    for (int i = 0; i < knob; i++) {
      uint t;
      if (x > 3) t = costly(a + uint(i));
      if ((t & 2u) > 0u) break;
      r = t;
      break;
    }
    return r;`,
  ],
  [
    'a lane leaves between an inner join that both sides set and the outer one',
    `uint r;
    for (int i = 0; i < knob; i++) {
      uint t;
      if (x > 3) t = costly(a + uint(i));
      else t = costly(b + uint(i));
      if ((t & 2u) > 0u) break;
      r = t;
      break;
    }
    return r;`,
  ],
  [
    'a lane leaves a loop with the value from before a branch',
    `for (int i = 0; i < knob; i++) {
      uint next = b;
      if ((b & 8u) == 0u) next = costly(next);
      if ((next & 8u) == 0u) break;
      b = next;
    }
    return b;`,
  ],
  [
    'a join starts from a phi that is still needed',
    `for (int i = 0; i < knob; i++) {
      uint p = costly(b), q = b * 7u;
      b = (a & 24u) == 0u ? p : q;
      uint next = b;
      if (knob > 2) next = costly(next);
      if ((next & 1u) == 0u) continue;
      b = next;
      c = costly(next);
    }
    return c;`,
  ],
  [
    'a branch needs what memory held before a write',
    'uint list[12]; list[x] = a; uint old = list[y]; list[y] = 5u; if (x < 4) b = costly(old); return b + list[x];',
  ],
  [
    'two variables agree on the last way to a join, and not on the first',
    'if (x > 5) { a = costly(a); b = costly(b); } else a = b = costly(c + a); return a + 3u * b;',
  ],
])('%s', (_, body) => expectRight(flowShaderOf(body)))
