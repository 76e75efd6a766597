import { expect, test } from 'vitest'
import { inspect } from '../../src/compiler/index.ts'

test('the listing shows the IR under its source lines', () => {
  const source = `precision highp float;
varying vec2 uv;
uniform sampler2D image;
void main() {
  float level = 0.0;
  for (int i = 0; i < 500; i++) {
    level += texture2D(image, uv * level).r;
    if (level > 0.5) break;
  }
  gl_FragColor = vec4(level, 0.0, 0.0, 1.0);
}`
  const { listing, counts } = inspect(source, { filename: 'climb.frag' })
  expect(counts).toMatchObject({ Texture: 1, Loop: 1, Output: 4 })
  expect(listing).toMatchInlineSnapshot(`
    "function 0 {
      %0 = Input[0]
      %1 = Input[1]
      // climb.frag:6: for (int i = 0; i < 500; i++) {
      $2 = Var 0
      $3 = Var 0
      $4 = Var 0
      @5 = Loop[finite] {
        %6 = Get $2
        %7 = Get $3
        %8 = ILt 499, %7
        If %8 {
          Set $4, %6
          Break @5
        }
        // climb.frag:7: level += texture2D(image, uv * level).r;
        %9 = FMul %0, %6
        %10 = FMul %1, %6
        %11 = Texture[0, sample] %9, %10, 0, 0, 0, 0, 0, 0, 0
        %12 = Result[0] %11
        %13 = FAdd %6, %12
        Set $2, %13
        // climb.frag:8: if (level > 0.5) break;
        %14 = FLt 0.5, %13
        If %14 {
          Set $4, %13
          Break @5
        }
        // climb.frag:6: for (int i = 0; i < 500; i++) {
        %15 = IAdd %7, 1
        Set $3, %15
      }
      %16 = Get $4
      // climb.frag:4: void main() {
      Output[0] %16
      Output[1] 0
      Output[2] 0
      Output[3] 1.0
    }
    "
  `)
})

test('a faulty shader has diagnostics and no listing', () => {
  expect(inspect('void main() { x; }')).toMatchObject({ listing: '', diagnostics: [{ line: 1 }] })
})
