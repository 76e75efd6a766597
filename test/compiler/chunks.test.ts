import { expect, test } from 'vitest'
import { analyze } from '../../src/compiler/analyze.ts'

test("only the functions that need the includer's names are incomplete", () => {
  const text = `
    const float K = SCALE * 2.;
    struct Holder { Light light; };
    float later(float x);
    float whole(float x) { return x; }
    float direct() { return time; }
    float throughCall() { return whole(direct()); }
    float throughConstant() { return K; }
    float throughType(Holder h) { return 1.; }
    float throughPrototype() { return later(1.); }
    float alsoWhole() { return whole(1.); }`
  const { program } = analyze(text, { chunk: true })
  const needs = program.functions.map(({ name, incomplete }) => [name, incomplete?.match(/`(\w+)`/)[1]])
  expect(Object.fromEntries(needs)).toEqual({
    whole: undefined,
    direct: 'time',
    throughCall: 'time',
    throughConstant: 'SCALE',
    throughType: 'Light',
    throughPrototype: 'later',
    alsoWhole: undefined,
  })
})
