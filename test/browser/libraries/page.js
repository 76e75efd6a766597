// Runs in Chromium. Gives a material to its real library, and tells whether WebGL linked all that the library made of it.
let faults = []
const gl = WebGL2RenderingContext.prototype
const { linkProgram } = gl
gl.linkProgram = function (program) {
  linkProgram.call(this, program)
  if (this.getProgramParameter(program, this.LINK_STATUS)) return
  const logs = this.getAttachedShaders(program).map((shader) => this.getShaderInfoLog(shader))
  faults.push(`${logs.join('')}${this.getProgramInfoLog(program)}`)
}
// Only the verdict counts, and a software GPU takes long over a first draw.
for (const name of Object.getOwnPropertyNames(gl))
  if (/^draw(?:Arrays|Elements)/.test(name)) gl[name] = () => {}
console.error = console.warn = () => {}

function drawerForThree({ THREE, PP }) {
  const renderer = new THREE.WebGLRenderer()
  renderer.setSize(4, 4)
  const camera = new THREE.PerspectiveCamera()
  const mesh = new THREE.Mesh(new THREE.BoxGeometry())
  mesh.frustumCulled = false
  const scene = new THREE.Scene().add(mesh, new THREE.DirectionalLight())
  const [input, output] = [0, 1].map(() => new THREE.WebGLRenderTarget(4, 4))
  return (made) => {
    if (made.isMaterial) {
      mesh.material = made
      renderer.render(scene, camera)
      return made.dispose()
    }
    const pass = new PP.EffectPass(camera, made)
    pass.initialize(renderer, true, THREE.UnsignedByteType)
    pass.render(renderer, input, output, 0)
    pass.dispose()
  }
}

async function drawerForPixi({ PIXI }) {
  const renderer = await PIXI.autoDetectRenderer({ preference: 'webgl', width: 4, height: 4 })
  // As the renderer does before its first draw with a program, but without its cache.
  return (filter) => PIXI.generateProgram(renderer.gl, filter.glProgram)
}

export async function serve(libraries) {
  const draw = await (libraries.PIXI ? drawerForPixi : drawerForThree)(libraries)
  window.faultOf = ({ make, vertex, fragment }) => {
    faults = []
    const scope = { ...libraries, vertex, fragment }
    try {
      draw(new Function(...Object.keys(scope), `return ${make}`)(...Object.values(scope)))
    } catch (error) {
      faults.push(error.message)
    }
    return faults[0]
  }
}
