"""Which columns are x, y and the error bars."""

import json
import re
import shlex

import pytest

import polyev

A, B, C, D = [2.5, 5.0, 7.5, 11.0], [6.5, 10.75, 15.5, 18.25], [0.9, 1.0, 0.8, 1.1], [3, 1, 4, 1.5]
COUNT = [1, 2, 3, 4]


def table(header, *columns):
    rows = zip(*(columns or (A, B, C, D)[: header.count(",") + 1]), strict=True)
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def roles(data):
    source = data.source
    sigma = None if data.sigma is None else source.sigma
    return source.x, source.y, sigma, None if data.x_sigma is None else source.x_sigma


@pytest.mark.parametrize(
    "name",
    [
        *("sigma", "sigm_y", "yerr", "y_error", "Error", "SD", "unc", "uncertainty", "level_sd"),
        *("level uncertainty", "Std. Dev.", "stdev (mV)", "levelErr", "e_level", "level_std"),
        *("u(level)", "level (SD)", "SE", "σ", "±", "dy", "standard error", "1sigma", "std"),
        *("stdv", "Δy", "error (1σ)"),
    ],
)
def test_a_name_that_says_error_is_the_error_bar_of_y(read, name):
    data = read(table(f"depth,level,{name}"))
    assert (data.x.tolist(), data.y.tolist(), data.sigma.tolist()) == (A, B, C)


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("error,a,b", ("a", "b", "error", None)),
        ("x,xerr,y,yerr", ("x", "y", "yerr", "xerr")),
        ("x,y,sigma(x),sigma(y)", ("x", "y", "sigma(y)", "sigma(x)")),
        ("mass,flux,sigma_x", ("mass", "flux", None, "sigma_x")),
        ("mass,mass_err,flux,err", ("mass", "flux", "err", "mass_err")),
        ("day,flux_mean,flux_sd", ("day", "flux_mean", "flux_sd", None)),
        ("x,y,temp,temp_sd", ("x", "y", None, None)),
        ("x,y,error_code", ("x", "y", None, None)),
        ("signal,Conc (mg/L)", ("Conc (mg/L)", "signal", None, None)),
        ("level,time_s", ("time_s", "level", None, None)),
        ("size,run_time", ("size", "run_time", None, None)),
        ("n,time", ("n", "time", None, None)),
        ("input size,time (s)", ("input size", "time (s)", None, None)),
        ("time,size", ("time", "size", None, None)),
        ("y_obs,x_obs", ("x_obs", "y_obs", None, None)),
        ("Y data,X data", ("X data", "Y data", None, None)),
        ("pos_y,pos_x", ("pos_x", "pos_y", None, None)),
        ("depth,x_speed", ("depth", "x_speed", None, None)),
        ("x,y,sd (m/s^2)", ("x", "y", "sd (m/s^2)", None)),
        ("x,y2,sigma2", ("x", "y2", "sigma2", None)),
        ("year,time", ("year", "time", None, None)),
        ("conc,Se", ("conc", "Se", None, None)),
        ("Std conc,area", ("Std conc", "area", None, None)),
        ("x,y,sx,sy", ("x", "y", "sy", "sx")),
        ("x,y,E_y", ("x", "y", None, None)),
        ("JD,mag,magerror", ("JD", "mag", "magerror", None)),
        ("x,E_x", ("x", "E_x", None, None)),
        ("conc,450nm", ("conc", "450nm", None, None)),
        ("12C,14C", ("12C", "14C", None, None)),
        ("13C,d18O", ("13C", "d18O", None, None)),
        ("87Sr/86Sr,H2O", ("87Sr/86Sr", "H2O", None, None)),
        ("1/T,1/V0", ("1/T", "1/V0", None, None)),
        ("SQ,Cq", ("SQ", "Cq", None, None)),
        ("2theta,CO2", ("2theta", "CO2", None, None)),
    ],
)
def test_names_decide_before_position(read, header, expected):
    data = read(table(header))
    assert (roles(data), data.n_points) == (expected, 4)


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("n,energy,error", ("n", "energy", "error", None)),
        ("id,energy,error", ("id", "energy", "error", None)),
        ("index,a,b", ("a", "b", None, None)),
        (",a,b", ("a", "b", None, None)),
        ("Std,conc,area", None),
        ("step,a,b", None),
    ],
)
def test_a_counting_column_is_an_index_only_if_named_like_one(read, header, expected):
    text = table(header, COUNT, B, C)
    if expected is None:
        with pytest.raises(polyev.DataError, match="cannot tell"):
            read(text)
    else:
        assert roles(read(text)) == expected


def test_error_bars_can_be_turned_off_or_be_x_or_y(read):
    text = table("x,xerr,y,yerr")
    data = read(text, y_error="none", x_error="NONE")
    assert (roles(data), data.source.unused) == (("x", "y", None, None), ("xerr", "yerr"))
    assert read(table("amount,area"), y_error="amount").sigma.tolist() == A
    assert read(table("x,y"), y_error="y").sigma.tolist() == B
    assert roles(read(table("a,sd"), y="sd")) == ("a", "sd", None, None)


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("x,y,error (%)", "not seem to be a standard deviation.*--y-error none"),
        ("x,y,rel_err", "not seem to be a standard deviation"),
        ("x,y,2sigma", "not seem to be a standard deviation"),
        ("x,y,error (2σ)", "not seem to be a standard deviation"),
        ("x,y,y_err (2SD)", "not seem to be a standard deviation"),
        ("x,y,uncertainty (k=2)", "not seem to be a standard deviation"),
        ("x,y,2 stdev", "not seem to be a standard deviation"),
        ("x,y,sigma^2", "not seem to be a standard deviation"),
        ("x,y,squared_error", "not seem to be a standard deviation"),
        ("x,y,err_lo,err_hi", "could each be the error bars"),
        ("dose,signal,blank", "--x dose --y signal, or --x dose --y blank$"),
        ("Cq,SQ", "--x SQ --y Cq"),
        ("Ct Mean,Quantity", "--x Quantity --y 'Ct Mean'"),
        ("Mean Cq,SQ", "--x SQ --y 'Mean Cq'"),
        ("Cт,Quantity", "--x Quantity --y 'Cт'"),
        ("C(t),copies", "--x copies --y"),
        ("RFU,ng", "--x ng --y RFU"),
        ("absorbance,ppm", "--x ppm --y absorbance"),
        ("a,b,c", "a, b and c. Choose with --x and --y"),
    ],
)
def test_doubt_is_refused(read, header, message):
    with pytest.raises(polyev.DataError, match=message):
        read(table(header))


@pytest.mark.parametrize(
    "content",
    [
        table("time (s),peak area,it's"),
        table("date,conc,signal", [f"2024-01-0{day}" for day in COUNT], A, B),
        table("x,sigma"),
        json.dumps({"height": A, "weight": B}),
    ],
)
def test_every_command_that_a_refusal_offers_works(read, content):
    with pytest.raises(polyev.DataError) as refusal:
        read(content)
    for command in re.search("you mean: (.*)", str(refusal.value))[1].split(", or "):
        _, x, _, y = shlex.split(command)
        assert roles(read(content, x=x, y=y))[:2] == (x, y)


def test_alphabetical_keys_decide_nothing_but_names_do(read):
    assert read(json.dumps({"signal": B, "time": A})).x.tolist() == A
    assert read(json.dumps({"weight": A, "height": B})).x.tolist() == A
    assert read(json.dumps({"xs": A, "ys": B})).x.tolist() == A
    assert read(json.dumps({"t": A, "x": B})).x.tolist() == A
    with pytest.raises(polyev.DataError, match="alphabetical"):
        read(json.dumps([{"height": a, "weight": b} for a, b in zip(A, B, strict=True)]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps({"x": A, "y": [], "temperature": B}), "y is empty"),
        (json.dumps({"x": A, "y": None, "temperature": B}), "y is empty"),
        (json.dumps({"time": A, "signal": [], "temperature": B}), "signal is empty"),
        (table("x,y,temperature", A, [""] * 4, B), "y has no values"),
        (table("conc,signal,temperature", A, [""] * 4, B), "signal is empty"),
    ],
)
def test_an_empty_y_is_not_replaced(read, content, message):
    with pytest.raises(polyev.DataError, match=message):
        read(content)


@pytest.mark.parametrize("first", ["blank,n.d.", "blank,NA", "blank,<LOD", "control,lost"])
def test_a_first_row_with_no_number_is_not_the_header(read, first):
    data = read(table(f"signal,conc\n{first}", B, A))
    assert (data.source.x, data.x.tolist(), data.y.tolist()) == ("conc", A, B)


@pytest.mark.parametrize("part", ["month", "Quarter", "day"])
def test_a_year_is_not_taken_for_the_whole_date(read, part):
    text = table(f"year,{part},level", [2000] * 4, COUNT, B)
    with pytest.raises(polyev.DataError, match=r"part of the date.*--x year"):
        read(text, y="level")
    assert read(text, x="year", y="level").x.tolist() == [2000] * 4


def test_a_name_may_start_like_a_comment(read):
    assert read(table("%RH,mass,volts"), x="%RH", y="volts").x.tolist() == A


def test_nists_header_puts_y_first(read):
    data = read("Data:   y   x\n  10.5  1\n  20.5  2\n  31  3\n")
    assert (data.x.tolist(), data.y.tolist()) == ([1, 2, 3], [10.5, 20.5, 31])
